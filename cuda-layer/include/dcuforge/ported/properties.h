// The runtime tells the source's own calls the extension's width of a warp, and the limits of
// shared memory that HIP leaves out. HIP's libraries get the real width, by hip_view/properties.h.
// It is C too.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

static inline hipError_t dcuforge_hips_properties(hipDeviceProp_t* properties, int device) {
  return hipGetDeviceProperties(properties, device);
}

static inline hipError_t dcuforge_hips_attribute(int* value, hipDeviceAttribute_t attribute,
                                                 int device) {
  return hipDeviceGetAttribute(value, attribute, device);
}

static inline hipError_t dcuforge_properties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = dcuforge_hips_properties(properties, device);
  if (status != hipSuccess) return status;
  if (DCUFORGE_WARP == 32) properties->warpSize = 32;
#if HIP_VERSION_MAJOR >= 6
  // HIP 6.2 gives 0 for both.
  properties->sharedMemPerBlockOptin = properties->sharedMemPerBlock;
  properties->sharedMemPerMultiprocessor = properties->maxSharedMemoryPerMultiProcessor;
#endif
  return status;
}

// HIP 5 names these but fails on them, and HIP 6.2 gives 0.
static inline hipDeviceAttribute_t dcuforge_answered_as(hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeSharedMemPerBlockOptin:
    case hipDeviceAttributeReservedSharedMemPerBlock:
      return hipDeviceAttributeMaxSharedMemoryPerBlock;
    case hipDeviceAttributeSharedMemPerMultiprocessor:
      return hipDeviceAttributeMaxSharedMemoryPerMultiprocessor;
    default:
      return attribute;
  }
}

static inline hipError_t dcuforge_attribute(int* value, hipDeviceAttribute_t attribute,
                                            int device) {
  const hipError_t status = dcuforge_hips_attribute(value, dcuforge_answered_as(attribute), device);
  if (status != hipSuccess) return status;
  if (attribute == hipDeviceAttributeWarpSize && DCUFORGE_WARP == 32) *value = 32;
  if (attribute == hipDeviceAttributeReservedSharedMemPerBlock) *value = 0;
  return status;
}

// From HIP 6 on it is a macro already.
#undef hipGetDeviceProperties
#define hipGetDeviceProperties dcuforge_properties
#define hipDeviceGetAttribute dcuforge_attribute
