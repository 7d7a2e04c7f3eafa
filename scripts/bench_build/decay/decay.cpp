// Built first, to warm the caches for the others. It shares no text with them.
#include <torch/extension.h>

void decay_cuda(torch::Tensor weights, double rate);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("decay", &decay_cuda); }
