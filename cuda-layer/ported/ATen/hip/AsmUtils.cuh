// Under 32 lanes, ATen's lane and its masks are those of the warp, and not of the wavefront.
#pragma once
#pragma GCC system_header
#if DCUFORGE_WARP != 32
#include_next <ATen/hip/AsmUtils.cuh>
#else
#define __lane_id ::dcuforge::layer::lane
#define getLaneMaskGt getWavefrontMaskGt
#define getLaneMaskGe getWavefrontMaskGe
#include_next <ATen/hip/AsmUtils.cuh>
#undef __lane_id
#undef getLaneMaskGt
#undef getLaneMaskGe

namespace at::cuda {

__device__ inline unsigned getLaneMaskGt() { return getWavefrontMaskGt(); }
__device__ inline unsigned getLaneMaskGe() { return getWavefrontMaskGe(); }

}  // namespace at::cuda
#endif
