// PTX's special registers.
// Under `#if __clang__`, a source reads them with clang's functions for NVIDIA's cards.
#pragma once
#include <dcuforge/cuda/lanes.h>

#define DCUFORGE_REGISTER(name, value)              \
  namespace dcuforge::ptx {                         \
  DCUFORGE_DEVICE unsigned name() { return value; } \
  }                                                 \
  DCUFORGE_DEVICE int __nvvm_read_ptx_sreg_##name() { return dcuforge::ptx::name(); }
#define DCUFORGE_AXES(name, variable)     \
  DCUFORGE_REGISTER(name##_x, variable.x) \
  DCUFORGE_REGISTER(name##_y, variable.y) \
  DCUFORGE_REGISTER(name##_z, variable.z)
DCUFORGE_AXES(tid, threadIdx)
DCUFORGE_AXES(ntid, blockDim)
DCUFORGE_AXES(ctaid, blockIdx)
DCUFORGE_AXES(nctaid, gridDim)

#if DCUFORGE_WARP == 64
#undef DCUFORGE_REGISTER
#define DCUFORGE_REGISTER(name, value)                           \
  __device__ int __nvvm_read_ptx_sreg_##name() DCUFORGE_REFUSED( \
      "PTX's register " #name " is for warps of 32 lanes. Build with --lanes 32");
#endif
DCUFORGE_REGISTER(warpsize, 32)
DCUFORGE_REGISTER(laneid, layer::lane())
DCUFORGE_REGISTER(warpid, layer::rank_in_block() / 32)
DCUFORGE_REGISTER(lanemask_eq, 1u << layer::lane())
DCUFORGE_REGISTER(lanemask_lt, layer::lanes_below())
DCUFORGE_REGISTER(lanemask_le, layer::lanes_up_to())
DCUFORGE_REGISTER(lanemask_gt, ~layer::lanes_up_to())
DCUFORGE_REGISTER(lanemask_ge, ~layer::lanes_below())
#undef DCUFORGE_AXES
#undef DCUFORGE_REGISTER
