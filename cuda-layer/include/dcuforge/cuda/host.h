// The warp size as host code reads it. The source's own calls of the runtime are led through these.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

// For at::cuda::getDeviceProperties and its kin, whose pointer stays valid.
template <class Properties>
Properties* with_32_lanes(Properties* real) {
  struct Copy {
    Properties* real;
    std::remove_const_t<Properties> properties;
    Copy* next;
  };
  static thread_local Copy* copies = nullptr;
  for (Copy* copy = copies; copy; copy = copy->next) {
    if (copy->real == real) return &copy->properties;
  }
  copies = new Copy{real, *real, copies};
  copies->properties.warpSize = 32;
  return &copies->properties;
}

template <class Status, class Properties>
Status get_properties(Status (*get)(Properties*, int), std::decay_t<Properties>* properties,
                      int device) {
  const Status status = get(properties, device);
  if (status == Status()) properties->warpSize = 32;
  return status;
}

template <class Status, class Attribute>
Status get_attribute(Status (*get)(int*, Attribute, int), int* value,
                     std::decay_t<Attribute> attribute, int device) {
  const Status status = get(value, attribute, device);
  if (status == Status() && attribute == Attribute::hipDeviceAttributeWarpSize) *value = 32;
  return status;
}

}  // namespace dcuforge::layer
