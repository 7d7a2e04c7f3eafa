// A ROCm torch calls its devices "cuda", so these are the masquerading classes,
// as hipify would choose.
#pragma once
#include <ATen/hip/Exceptions.h>
#include <ATen/hip/HIPContext.h>
#include <ATen/hip/impl/HIPGuardImplMasqueradingAsCUDA.h>

namespace c10 {
namespace cuda {
using CUDAStream = hip::HIPStreamMasqueradingAsCUDA;
using CUDAGuard = hip::HIPGuardMasqueradingAsCUDA;
using OptionalCUDAGuard = hip::OptionalHIPGuardMasqueradingAsCUDA;
using CUDAStreamGuard = hip::HIPStreamGuardMasqueradingAsCUDA;
inline CUDAStream getCurrentCUDAStream(DeviceIndex device = -1) {
  return hip::getCurrentHIPStreamMasqueradingAsCUDA(device);
}
inline CUDAStream getDefaultCUDAStream(DeviceIndex device = -1) {
  return hip::getDefaultHIPStreamMasqueradingAsCUDA(device);
}
}  // namespace cuda
}  // namespace c10

namespace at {
namespace cuda {
using namespace c10::cuda;
}
}  // namespace at

#define C10_CUDA_CHECK C10_HIP_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK C10_HIP_KERNEL_LAUNCH_CHECK
