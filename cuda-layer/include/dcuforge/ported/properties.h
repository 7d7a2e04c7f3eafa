// Under 32 lanes, the runtime tells the source's own calls that a warp has 32.
// HIP's libraries get the real answers, by hip_view/properties.h. It is C too.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#if DCUFORGE_WARP == 32
static inline hipError_t dcuforge_hips_properties(hipDeviceProp_t* properties, int device) {
  return hipGetDeviceProperties(properties, device);
}

static inline hipError_t dcuforge_hips_attribute(int* value, hipDeviceAttribute_t attribute,
                                                 int device) {
  return hipDeviceGetAttribute(value, attribute, device);
}

static inline hipError_t dcuforge_properties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = dcuforge_hips_properties(properties, device);
  if (status == hipSuccess) properties->warpSize = 32;
  return status;
}

static inline hipError_t dcuforge_attribute(int* value, hipDeviceAttribute_t attribute,
                                            int device) {
  const hipError_t status = dcuforge_hips_attribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = 32;
  return status;
}

// From HIP 6 on it is a macro already.
#undef hipGetDeviceProperties
#define hipGetDeviceProperties dcuforge_properties
#define hipDeviceGetAttribute dcuforge_attribute
#endif
