// A ROCm torch calls its devices "cuda". So its streams are the masquerading ones, which hipify
// would choose.
#pragma once
#pragma GCC system_header
#include <c10/cuda/CUDAFunctions.h>

#ifdef DCUFORGE_TORCH_MASQUERADES
namespace c10::cuda {

using CUDAStream = hip::HIPStreamMasqueradingAsCUDA;

inline CUDAStream getCurrentCUDAStream(DeviceIndex device = -1) {
  return CUDAStream(hip::getCurrentHIPStream(device));
}
inline CUDAStream getDefaultCUDAStream(DeviceIndex device = -1) {
  return CUDAStream(hip::getDefaultHIPStream(device));
}
inline void setCurrentCUDAStream(CUDAStream stream) {
  hip::setCurrentHIPStream(stream.hip_stream());
}
inline CUDAStream getStreamFromExternal(cudaStream_t stream, DeviceIndex device) {
  return CUDAStream(hip::getStreamFromExternal(stream, device));
}

// The priority is a bool or, in later releases, a number too.
template <class Priority = bool>
CUDAStream getStreamFromPool(Priority priority = false, DeviceIndex device = -1) {
  return CUDAStream(hip::getStreamFromPool(priority, device));
}

}  // namespace c10::cuda

// torch lets at::cuda see c10::hip too, which has the same names.
namespace at::cuda {
using c10::cuda::getStreamFromExternal;
using c10::cuda::getStreamFromPool;
}  // namespace at::cuda
#endif
