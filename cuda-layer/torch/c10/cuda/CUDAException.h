// torch's checks, for CUDA's error codes.
#pragma once
#pragma GCC system_header
#include <c10/util/irange.h>
#include <dcuforge/rocm_torch.h>

namespace dcuforge::torch_bridge {

// Returns the words for an error, which the next check is then not to see. Null is success.
inline const char* take_error(cudaError_t error) {
  if (error == cudaSuccess) return nullptr;
  (void)cudaGetLastError();
  return cudaGetErrorString(error);
}

// Some of torch's own functions return HIP's codes.
inline const char* take_error(hipError_t error) {
  if (error == hipSuccess) return nullptr;
  (void)cudaGetLastError();
  return hipGetErrorString(error);
}

}  // namespace dcuforge::torch_bridge

#undef C10_CUDA_CHECK
#undef C10_CUDA_CHECK_WARN
#undef C10_CUDA_ERROR_HANDLED
#undef C10_CUDA_IGNORE_ERROR
#undef C10_CUDA_CLEAR_ERROR
#undef C10_CUDA_KERNEL_LAUNCH_CHECK

#define C10_CUDA_CHECK(...)                                                         \
  do {                                                                              \
    const char* dcuforge_error = ::dcuforge::torch_bridge::take_error(__VA_ARGS__); \
    TORCH_CHECK(!dcuforge_error, "CUDA error: ", dcuforge_error);                   \
  } while (0)
#define C10_CUDA_CHECK_WARN(...)                                                    \
  do {                                                                              \
    const char* dcuforge_error = ::dcuforge::torch_bridge::take_error(__VA_ARGS__); \
    if (dcuforge_error) TORCH_WARN("CUDA warning: ", dcuforge_error);               \
  } while (0)
#define C10_CUDA_ERROR_HANDLED(...) __VA_ARGS__
#define C10_CUDA_IGNORE_ERROR(...) ((void)::dcuforge::torch_bridge::take_error(__VA_ARGS__))
#define C10_CUDA_CLEAR_ERROR() ((void)cudaGetLastError())
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
