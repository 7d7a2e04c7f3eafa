// The usual small extension: this file binds, and one more holds the kernels.
#include <torch/extension.h>

#include <vector>

torch::Tensor gate_forward_cuda(torch::Tensor values, torch::Tensor gates);
std::vector<torch::Tensor> gate_backward_cuda(torch::Tensor gradient, torch::Tensor values,
                                              torch::Tensor gates);

static void check(const torch::Tensor& tensor) {
  TORCH_CHECK(tensor.is_cuda(), "the tensor must be on the card");
  TORCH_CHECK(tensor.dim() == 2, "the tensor has ", tensor.dim(), " dimensions, not 2");
}

torch::Tensor forward(torch::Tensor values, torch::Tensor gates) {
  check(values);
  check(gates);
  return gate_forward_cuda(values, gates);
}

std::vector<torch::Tensor> backward(torch::Tensor gradient, torch::Tensor values,
                                    torch::Tensor gates) {
  check(gradient);
  return gate_backward_cuda(gradient, values, gates);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("forward", &forward, "values * sigmoid(gates)");
  module.def("backward", &backward, "the gradients of values and gates");
}
