// The forms of runtime calls that only CUDA's C++ has: typed pointers, kernels as they are,
// and default arguments.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

#define DCUFORGE_OF_KERNEL       \
  template <class... Parameters> \
  DCUFORGE_WINS __attribute__((always_inline)) inline hipError_t
#define DCUFORGE_KERNEL void (*kernel)(Parameters...)
#define DCUFORGE_ITS_ADDRESS reinterpret_cast<const void*>(kernel)

DCUFORGE_OF_KERNEL hipFuncSetAttribute(DCUFORGE_KERNEL, hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute(DCUFORGE_ITS_ADDRESS, attribute, value);
}
DCUFORGE_OF_KERNEL hipFuncGetAttributes(hipFuncAttributes* attributes, DCUFORGE_KERNEL) {
  return hipFuncGetAttributes(attributes, DCUFORGE_ITS_ADDRESS);
}
DCUFORGE_OF_KERNEL hipFuncSetCacheConfig(DCUFORGE_KERNEL, hipFuncCache_t preference) {
  return hipFuncSetCacheConfig(DCUFORGE_ITS_ADDRESS, preference);
}
DCUFORGE_OF_KERNEL hipLaunchKernel(DCUFORGE_KERNEL, dim3 grid, dim3 block, void** arguments,
                                   size_t shared_bytes = 0, hipStream_t stream = nullptr) {
  return hipLaunchKernel(DCUFORGE_ITS_ADDRESS, grid, block, arguments, shared_bytes, stream);
}

#undef DCUFORGE_ITS_ADDRESS
#undef DCUFORGE_KERNEL
#undef DCUFORGE_OF_KERNEL

template <class Kernel>
__attribute__((always_inline)) inline hipError_t hipLaunchCooperativeKernel(
    Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0) {
  return hipLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments,
                                    shared_bytes, nullptr);
}

// Each is a template, so it gives way where a newer HIP has the same form.
template <class = void>
inline hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event) {
  return hipStreamWaitEvent(stream, event, 0);
}
template <class = void>
inline hipError_t hipEventCreate(hipEvent_t* event, unsigned flags) {
  return hipEventCreateWithFlags(event, flags);
}

template <class Symbol>
inline hipError_t hipMemcpyToSymbolAsync(const Symbol& symbol, const void* source, size_t bytes,
                                         size_t offset = 0) {
  return hipMemcpyToSymbolAsync(symbol, source, bytes, offset, hipMemcpyHostToDevice);
}
template <class Symbol>
inline hipError_t hipMemcpyFromSymbolAsync(void* target, const Symbol& symbol, size_t bytes,
                                           size_t offset = 0) {
  return hipMemcpyFromSymbolAsync(target, symbol, bytes, offset, hipMemcpyDeviceToHost);
}

template <class Value, class = dcuforge::layer::If<!std::is_void<Value>::value>>
DCUFORGE_WINS inline hipError_t hipMallocPitch(Value** memory, size_t* pitch, size_t width,
                                               size_t height) {
  return hipMallocPitch(reinterpret_cast<void**>(memory), pitch, width, height);
}
template <class Value, class = dcuforge::layer::If<!std::is_void<Value>::value>>
DCUFORGE_WINS inline hipError_t hipHostGetDevicePointer(Value** on_device, void* on_host,
                                                        unsigned flags) {
  return hipHostGetDevicePointer(reinterpret_cast<void**>(on_device), on_host, flags);
}
