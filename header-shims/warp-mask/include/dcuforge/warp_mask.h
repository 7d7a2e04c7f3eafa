// HIP 6.2 and later have the *_sync intrinsics as templates that reject a 32-bit mask.
// These overloads are more specialised, so they take such calls,
// and leave those with a 64-bit mask to HIP.
#pragma once
// Where the CUDA layer makes warps of 32 lanes, it has these itself.
#if defined(__HIPCC__) && !(defined(DCUFORGE_WARP) && DCUFORGE_WARP == 32)
#include <dcuforge/warp_sync.h>

#define DCUFORGE_SHUFFLE(name, Lane)                                               \
  template <class T>                                                               \
  __device__ inline T name(unsigned mask, DCUFORGE_MAYBE_UNSET T value, Lane lane, \
                           int width = DCUFORGE_LANES) {                           \
    return name(dcuforge::Mask(mask), value, lane, width);                         \
  }
DCUFORGE_SHUFFLE(__shfl_sync, int)
DCUFORGE_SHUFFLE(__shfl_up_sync, unsigned)
DCUFORGE_SHUFFLE(__shfl_down_sync, unsigned)
DCUFORGE_SHUFFLE(__shfl_xor_sync, int)
#undef DCUFORGE_SHUFFLE

__device__ inline dcuforge::lane_bits __ballot_sync(unsigned mask, int predicate) {
  return dcuforge::ballot(mask, predicate);
}
__device__ inline int __any_sync(unsigned mask, int predicate) {
  return __any_sync(dcuforge::Mask(mask), predicate);
}
__device__ inline int __all_sync(unsigned mask, int predicate) {
  return __all_sync(dcuforge::Mask(mask), predicate);
}
__device__ inline void __syncwarp(unsigned mask) { __syncwarp(dcuforge::Mask(mask)); }

// HIP's own would be cut to the wavefront's lower half when it is stored in 32 bits.
#define __activemask() dcuforge::ballot(~0ull, 1)
#endif
