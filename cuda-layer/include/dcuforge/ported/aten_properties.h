// ATen's properties of a device, as properties.h gives them. These define what torch has declared.
// The labels keep them apart from libtorch's, whose kernels keep 64 lanes.
#pragma once
#pragma GCC system_header
#include <c10/hip/HIPException.h>
#include <c10/hip/HIPFunctions.h>

#include <map>
#include <mutex>

namespace dcuforge::layer {

// It differs between torch's releases.
template <class Index>
Index index_type_of(hipDeviceProp_t* (*)(Index));
using DeviceIndex = decltype(index_type_of(at::cuda::getDeviceProperties));

}  // namespace dcuforge::layer

namespace at::cuda {

inline hipDeviceProp_t* getDeviceProperties(::dcuforge::layer::DeviceIndex) __asm__(
    "dcuforge_device_properties");
inline hipDeviceProp_t* getCurrentDeviceProperties() __asm__("dcuforge_current_properties");

inline hipDeviceProp_t* getDeviceProperties(::dcuforge::layer::DeviceIndex index) {
  static std::mutex mutex;
  static std::map<int, hipDeviceProp_t> known;
  const int device = index == -1 ? c10::hip::current_device() : index;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!known.count(device)) {
    hipDeviceProp_t properties;
    C10_HIP_CHECK(hipGetDeviceProperties(&properties, device));
    known[device] = properties;
  }
  return &known[device];
}

inline hipDeviceProp_t* getCurrentDeviceProperties() { return getDeviceProperties(-1); }

}  // namespace at::cuda
