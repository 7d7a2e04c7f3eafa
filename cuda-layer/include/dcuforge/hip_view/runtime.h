// The first entry to HIP's view reads HIP's runtime. A few of its declarations are set aside
// here, so that ours serve both views.
#pragma once
#pragma GCC system_header
#ifdef DCUFORGE_GPU_COMPILER
#include <dcuforge/cuda/out_of_range.h>
#endif

#ifndef DCUFORGE_PORTED
#define dim3 hip_dim3
#define texture hip_texture
#define __hipPushCallConfiguration hip_push_call_configuration
#pragma push_macro("DEPRECATED")
#endif

// The device's properties have a member `int warpSize;`, which gets the names of both views.
#pragma push_macro("warpSize")
#if defined(DCUFORGE_GPU_COMPILER) && DCUFORGE_WARP == 32
#undef warpSize
// clang-format off
#define warpSize : 0; union { int warpSize, hip_warpSize; }
// clang-format on
#endif
#ifdef __cplusplus
// A program may include CUDA's headers in a block of C.
extern "C++" {
#endif
#include <hip/hip_runtime_api.h>
#ifdef __cplusplus
}
#endif
#pragma pop_macro("warpSize")

#ifdef DCUFORGE_GPU_COMPILER
#define threadIdx hip_threadIdx
#define blockIdx hip_blockIdx
#define blockDim hip_blockDim
#define gridDim hip_gridDim
#include <hip/hip_runtime.h>
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim
#endif

#ifndef DCUFORGE_PORTED
#undef dim3
#undef texture
#undef __hipPushCallConfiguration
// HIP leaves these defined, and a program may have its own use for them.
#pragma pop_macro("DEPRECATED")
#ifdef DCUFORGE_GPU_COMPILER
#undef CUDA_SUCCESS
#undef HW_ID
#undef MASK1
#undef MASK2
#endif
#endif
