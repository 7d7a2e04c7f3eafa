// The names whose meaning differs between the views. Each list is read on entering and on leaving.
// DCUFORGE_KEEP saves the user's meaning of a name the first time, and restores it the second.
// A list gives HIP's meaning under DCUFORGE_HIP_VIEW.
#pragma GCC system_header

#ifndef DCUFORGE_PORTED
#include <dcuforge/hip_view/numbers.h>
#include <dcuforge/hip_view/platform.h>
#include <dcuforge/hip_view/vectors.h>
#endif

#if defined(DCUFORGE_GPU_COMPILER) && DCUFORGE_WARP == 32
#include <dcuforge/hip_view/warps.h>
#endif

#if defined(DCUFORGE_PORTED) && DCUFORGE_WARP == 32
#include <dcuforge/hip_view/properties.h>
#endif

#ifdef DCUFORGE_DEFINES_CUDA_ARCH
#include <dcuforge/hip_view/arch.h>
#endif
