// Ordinary CUDA, with what most often goes wrong in a port: warps of 32 lanes, a block of 1,024
// threads, halves, PTX and a guard.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>
#include <cuda_fp16.h>
#include <torch/library.h>

__global__ void sum_rows(const __half* rows, float* sums) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  float sum = __half2float(rows[threadIdx.x]);
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
#if __CUDA_ARCH__ >= 700
  if (lane == 0) atomicAdd(sums + threadIdx.x / warpSize, sum);
#endif
}

void add_row_sums(const at::Tensor& rows, const at::Tensor& sums) {
  const auto stream = c10::cuda::getCurrentCUDAStream();
  sum_rows<<<1, 1024, 0, stream>>>(static_cast<const __half*>(rows.data_ptr()),
                                   sums.data_ptr<float>());
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

TORCH_LIBRARY(dcuforge_self_test, library) { library.def("add_row_sums", add_row_sums); }
