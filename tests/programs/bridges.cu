// torch's own CUDA API, from a .cu file. bridges.py runs it.
#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAMathCompat.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <ATen/cuda/CUDAApplyUtils.cuh>
#include <ATen/cuda/CUDAGraphsUtils.cuh>
#include <ATen/cuda/detail/IndexUtils.cuh>
#include <ATen/native/cuda/KernelUtils.cuh>
#include <ATen/native/cuda/block_reduce.cuh>
#include <THC/THCAtomics.cuh>

#if defined(USE_ROCM) || defined(__HIPCC__) || !defined(__NVCC__)
#error "torch's headers have left HIP's view behind"
#endif

// A warp sums a row. The block then adds all its rows to `total`.
template <class Scalar>
__global__ void sum_rows(const Scalar* rows, int width, Scalar* sums, Scalar* total) {
  const int row = threadIdx.x / warpSize;
  float own = 0;
  for (int at = threadIdx.x % C10_WARP_SIZE; at < width; at += 32) own += rows[row * width + at];
  const float sum = at::native::cuda_utils::WarpReduceSum(own);
  if (threadIdx.x % 32 == 0) sums[row] = c10::cuda::compat::max(sum, 0.f);

  __shared__ float of_warps[32];
  const float all = at::native::cuda_utils::BlockReduceSum(own, of_warps);
  if (threadIdx.x == 0) gpuAtomicAdd(total, Scalar(all));
}

__global__ void convert(float value, at::Half* half, at::BFloat16* bfloat) {
  *half = __float2half(value);
  *bfloat = __float2bfloat16(__half2float(*half));
}

std::tuple<at::Tensor, at::Tensor> sums_of(const at::Tensor& rows) {
  const at::cuda::OptionalCUDAGuard on_device(rows.device());
  auto sums = at::empty({rows.size(0)}, rows.options()), total = at::zeros({1}, rows.options());
  const cudaStream_t stream = at::cuda::getCurrentCUDAStream();
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, rows.scalar_type(), "sums_of", [&] {
    sum_rows<<<1, rows.size(0) * at::cuda::warp_size(), 0, stream>>>(
        rows.data_ptr<scalar_t>(), rows.size(1), sums.data_ptr<scalar_t>(),
        total.data_ptr<scalar_t>());
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  at::cuda::CUDAEvent done;
  done.record();
  done.synchronize();
  return {sums, total};
}

void converted(double value, const at::Tensor& half, const at::Tensor& bfloat) {
  convert<<<1, 1, 0, c10::cuda::getCurrentCUDAStream()>>>(value, half.data_ptr<at::Half>(),
                                                          bfloat.data_ptr<at::BFloat16>());
  AT_CUDA_CHECK(cudaGetLastError());
}
