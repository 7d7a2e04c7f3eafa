// The category in which a program throws CUDA's statuses as thrust::system_error.
#pragma once
#pragma GCC system_header
#include <cuda_runtime_api.h>
#include <thrust/system/error_code.h>

THRUST_NAMESPACE_BEGIN
namespace system {

inline const error_category& cuda_category() {
  struct Category : error_category {
    const char* name() const override { return "cuda"; }
    std::string message(int status) const override {
      const cudaError_t error = cudaError_t(status);
      return std::string(cudaGetErrorName(error)) + ": " + cudaGetErrorString(error);
    }
  };
  static const Category category{};
  return category;
}

}  // namespace system

using system::cuda_category;

THRUST_NAMESPACE_END
