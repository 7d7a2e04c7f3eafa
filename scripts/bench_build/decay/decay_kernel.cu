#include <torch/extension.h>

__global__ void decay_kernel(float* weights, int64_t count, float rate) {
  const int64_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) weights[index] *= 1 - rate;
}

void decay_cuda(torch::Tensor weights, double rate) {
  decay_kernel<<<(weights.numel() + 255) / 256, 256>>>(weights.data_ptr<float>(), weights.numel(),
                                                       rate);
}
