// Operators for operators.py. Three of them are wrong on purpose.
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

template <int WIDTH>
__global__ void sum_warps(float* values) {
  float sum = values[threadIdx.x];
  for (int distance = WIDTH / 2; distance > 0; distance /= 2)
    sum += __shfl_xor(sum, distance, WIDTH);
  values[threadIdx.x] = sum;
}

template <class Word>
__global__ void swap_neighbours(unsigned short* halves) {
  halves[threadIdx.x] = Word(__shfl_xor(int(halves[threadIdx.x]), 1));
}

__global__ void fill(float* values, float value) { values[threadIdx.x] = value; }

template <int WIDTH>
void sum(at::Tensor values) {
  const at::cuda::CUDAGuard on_its_card(values.device());
  sum_warps<WIDTH>
      <<<1, values.numel(), 0, at::cuda::getCurrentCUDAStream()>>>(values.data_ptr<float>());
}

template <class Word>
void swap(at::Tensor halves) {
  swap_neighbours<Word><<<1, halves.numel()>>>(static_cast<unsigned short*>(halves.data_ptr()));
}

// It has no guard.
void fill_with_seed(at::Tensor values, int64_t more) {
  auto* generator = at::cuda::detail::getDefaultCUDAGenerator().get<at::CUDAGeneratorImpl>();
  fill<<<1, values.numel() + more>>>(values.data_ptr<float>(),
                                     generator->philox_cuda_state(4).seed_.val);
}

TORCH_LIBRARY(tiny, library) {
  library.def("sum_32", sum<32>).def("sum_64", sum<64>).def("fill_with_seed", fill_with_seed);
  library.def("swap", swap<unsigned short>).def("swap_low_byte", swap<unsigned char>);
  library.def("only_on_cpu(Tensor values) -> ()")
      .impl("only_on_cpu", c10::kCPU, [](const at::Tensor&) {});
}
