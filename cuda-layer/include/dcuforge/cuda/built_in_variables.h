// threadIdx and its kin, for both routes and both views. Each coordinate is an unsigned.
// They cannot be macros, since host code calls its own variables blockDim and gridDim.
#pragma once
#pragma GCC system_header
// clang-format off
#include <dcuforge/hip_view/enter.h>
#include <dcuforge/hip_view/leave.h>
// clang-format on
#ifndef DCUFORGE_PORTED
#include <vector_types.h>
#endif

#define DCUFORGE_INLINED __device__ __attribute__((always_inline))
#define DCUFORGE_COORDINATE(name, value)                \
  __declspec(property(get = get_##name)) unsigned name; \
  static DCUFORGE_INLINED unsigned get_##name() { return value; }
#define DCUFORGE_BUILT_IN(name, Type, query)                                             \
  namespace dcuforge::layer {                                                            \
  struct Type {                                                                          \
    DCUFORGE_COORDINATE(x, query(0))                                                     \
    DCUFORGE_COORDINATE(y, query(1))                                                     \
    DCUFORGE_COORDINATE(z, query(2))                                                     \
    DCUFORGE_INLINED operator uint3() const { return uint3{get_x(), get_y(), get_z()}; } \
    DCUFORGE_INLINED operator dim3() const { return dim3(get_x(), get_y(), get_z()); }   \
  };                                                                                     \
  }                                                                                      \
  static constexpr dcuforge::layer::Type name {}

DCUFORGE_BUILT_IN(threadIdx, ThreadIndex, __ockl_get_local_id);
DCUFORGE_BUILT_IN(blockIdx, BlockIndex, __ockl_get_group_id);
DCUFORGE_BUILT_IN(blockDim, BlockSize, __ockl_get_local_size);
DCUFORGE_BUILT_IN(gridDim, GridSize, __ockl_get_num_groups);

#undef DCUFORGE_BUILT_IN
#undef DCUFORGE_COORDINATE
#undef DCUFORGE_INLINED
