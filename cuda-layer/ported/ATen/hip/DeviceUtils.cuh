// Under 32 lanes, ATen's WARP_SHFL and its kin are compiled as CUDA has them, with their masks.
#pragma once
#pragma GCC system_header
#include <c10/util/Half.h>
#include <c10/util/complex.h>
#include <hip/hip_runtime.h>

#pragma push_macro("USE_ROCM")
#if DCUFORGE_WARP == 32
#undef USE_ROCM
#endif
#include_next <ATen/hip/DeviceUtils.cuh>
#pragma pop_macro("USE_ROCM")
