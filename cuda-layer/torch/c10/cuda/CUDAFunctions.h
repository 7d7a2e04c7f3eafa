// Those of torch's functions for devices that take or return a type of CUDA's runtime.
#pragma once
#pragma GCC system_header
#include <c10/cuda/CUDAException.h>

namespace c10::cuda {

inline void memcpy_and_sync(void* to, const void* from, int64_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, kind, stream));
  stream_synchronize(stream);
}

}  // namespace c10::cuda

#ifdef DCUFORGE_TORCH_MASQUERADES
namespace c10::cuda {

inline cudaError_t GetDeviceCount(int* count) { return cudaGetDeviceCount(count); }
inline cudaError_t SetDevice(int device) { return cudaSetDevice(device); }
inline cudaError_t MaybeSetDevice(int device) { return cudaSetDevice(device); }

// The index is an int in one release, and a DeviceIndex in the next.
template <class Index>
cudaError_t GetDevice(Index* device) {
  int current = -1;
  const cudaError_t error = cudaGetDevice(&current);
  *device = static_cast<Index>(current);
  return error;
}

}  // namespace c10::cuda

// torch lets at::cuda see c10::hip too, which has the same names.
namespace at::cuda {
using c10::cuda::GetDevice;
using c10::cuda::GetDeviceCount;
using c10::cuda::MaybeSetDevice;
using c10::cuda::SetDevice;
}  // namespace at::cuda
#endif
