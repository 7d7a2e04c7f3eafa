// What old sources use of THC, even those that had it through ATen's headers.
// Its tensors are left out.
#pragma once
#if defined(__cplusplus) && __has_include(<c10/hip/HIPException.h>) && \
    (defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_HCC__))
#include <c10/hip/HIPCachingAllocator.h>
#include <c10/hip/HIPException.h>
#include <c10/hip/HIPStream.h>

#include <cstdio>

// These macros drop their state unread. A source's `extern THCState* state` was defined by torch,
// and is no longer.
struct THCState;
#define THCState_getCurrentStream(state) c10::hip::getCurrentHIPStream().stream()
#define THCState_getCurrentStreamOnDevice(state, device) \
  c10::hip::getCurrentHIPStream(device).stream()
#define THCState_getNumDevices(state) int(c10::hip::device_count())
#define THCState_getCurrentBlasHandle(state) at::cuda::getCurrentCUDABlasHandle()
#define THCState_getCurrentDeviceProperties(state) at::cuda::getCurrentDeviceProperties()
#define THCState_getDeviceProperties(state, device) at::cuda::getDeviceProperties(device)
#define THCudaMalloc(state, bytes) c10::hip::HIPCachingAllocator::raw_alloc(bytes)
#define THCudaFree(state, address) c10::hip::HIPCachingAllocator::raw_delete(address)

#ifndef THCudaCheck
#define THCudaCheck(call) C10_HIP_CHECK(call)
#endif
#define THCudaCheckWarn(call) C10_HIP_CHECK_WARN(call)
#define THCublasCheck(call) TORCH_CHECK(int(call) == 0, #call " failed")

namespace dcuforge {
// TH's messages are in printf's form.
template <class... Values>
std::string formatted(const char* format, Values... values) {
  char text[2048];
  std::snprintf(text, sizeof text, format, values..., 0);
  return text;
}
}  // namespace dcuforge

#define THError(...) TORCH_CHECK(false, dcuforge::formatted(__VA_ARGS__))
#define THAssert(condition) TORCH_CHECK(condition, "Assertion `" #condition "' failed")
#define THAssertMsg(condition, ...) TORCH_CHECK(condition, dcuforge::formatted(__VA_ARGS__))
#define THArgCheck(condition, number, ...) \
  TORCH_CHECK(condition, "invalid argument ", number, ": ", dcuforge::formatted(__VA_ARGS__))
#define THCAssertSameGPU(condition) \
  TORCH_CHECK(condition, "arguments are located on different GPUs")
#define THMin(a, b) ((a) < (b) ? (a) : (b))
#define THMax(a, b) ((a) > (b) ? (a) : (b))

template <class T>
__host__ __device__ inline T THCCeilDiv(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <class T>
__host__ __device__ inline T THCRoundUp(T value, T step) {
  return THCCeilDiv(value, step) * step;
}
#endif
