#include <torch/extension.h>

#include <cuda.h>
#include <cuda_runtime.h>

#include <vector>

template <typename scalar_t>
using Matrix = torch::PackedTensorAccessor32<scalar_t, 2, torch::RestrictPtrTraits>;

constexpr int THREADS = 256;

template <typename scalar_t>
__device__ scalar_t sigmoid(scalar_t x) {
  return 1 / (1 + exp(-x));
}

template <typename scalar_t>
__global__ void forward_kernel(Matrix<scalar_t> values, Matrix<scalar_t> gates,
                               Matrix<scalar_t> out) {
  const int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < values.size(1)) out[row][column] = values[row][column] * sigmoid(gates[row][column]);
}

template <typename scalar_t>
__global__ void backward_kernel(Matrix<scalar_t> gradient, Matrix<scalar_t> values,
                                Matrix<scalar_t> gates, Matrix<scalar_t> of_values,
                                Matrix<scalar_t> of_gates) {
  const int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= values.size(1)) return;
  const scalar_t open = sigmoid(gates[row][column]);
  of_values[row][column] = gradient[row][column] * open;
  of_gates[row][column] = gradient[row][column] * values[row][column] * open * (1 - open);
}

template <typename scalar_t>
Matrix<scalar_t> matrix(const torch::Tensor& tensor) {
  return tensor.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>();
}

static dim3 blocks_for(const torch::Tensor& values) {
  return dim3((values.size(1) + THREADS - 1) / THREADS, values.size(0));
}

torch::Tensor gate_forward_cuda(torch::Tensor values, torch::Tensor gates) {
  auto out = torch::empty_like(values);
  AT_DISPATCH_FLOATING_TYPES(values.scalar_type(), "gate_forward", [&] {
    forward_kernel<scalar_t><<<blocks_for(values), THREADS>>>(
        matrix<scalar_t>(values), matrix<scalar_t>(gates), matrix<scalar_t>(out));
  });
  return out;
}

std::vector<torch::Tensor> gate_backward_cuda(torch::Tensor gradient, torch::Tensor values,
                                              torch::Tensor gates) {
  auto of_values = torch::empty_like(values), of_gates = torch::empty_like(gates);
  AT_DISPATCH_FLOATING_TYPES(values.scalar_type(), "gate_backward", [&] {
    backward_kernel<scalar_t><<<blocks_for(values), THREADS>>>(
        matrix<scalar_t>(gradient), matrix<scalar_t>(values), matrix<scalar_t>(gates),
        matrix<scalar_t>(of_values), matrix<scalar_t>(of_gates));
  });
  return {of_values, of_gates};
}
