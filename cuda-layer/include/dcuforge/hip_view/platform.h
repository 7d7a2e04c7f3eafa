// The macros that tell the platform and the GPU. hide_platform.h took HIP's away.
#pragma GCC system_header

// clang-format off
DCUFORGE_KEEP(__CUDACC__) DCUFORGE_KEEP(__NVCC__) DCUFORGE_KEEP(__CUDA_ARCH__)
DCUFORGE_KEEP(HIP_VERSION_H) DCUFORGE_KEEP(HIP_VERSION) DCUFORGE_KEEP(HIP_VERSION_MAJOR)
DCUFORGE_KEEP(HIP_VERSION_MINOR) DCUFORGE_KEEP(HIP_VERSION_PATCH)
DCUFORGE_KEEP(__HIP_PLATFORM_AMD__) DCUFORGE_KEEP(__HIP_PLATFORM_HCC__) DCUFORGE_KEEP(USE_ROCM)
DCUFORGE_KEEP(__HIP__) DCUFORGE_KEEP(__HIPCC__) DCUFORGE_KEEP(__HIP_DEVICE_COMPILE__)
DCUFORGE_KEEP(__AMDGCN__) DCUFORGE_KEEP(__AMDGPU__) DCUFORGE_KEEP(__AMD__)
DCUFORGE_KEEP(__AMDGCN_WAVEFRONT_SIZE) DCUFORGE_KEEP(__AMDGCN_WAVEFRONT_SIZE__)
DCUFORGE_KEEP(__gfx900__) DCUFORGE_KEEP(__gfx906__) DCUFORGE_KEEP(__gfx908__)
DCUFORGE_KEEP(__gfx90a__) DCUFORGE_KEEP(__gfx926__) DCUFORGE_KEEP(__gfx928__)
DCUFORGE_KEEP(__gfx936__) DCUFORGE_KEEP(__gfx938__) DCUFORGE_KEEP(__gfx940__)
DCUFORGE_KEEP(__gfx941__) DCUFORGE_KEEP(__gfx942__) DCUFORGE_KEEP(__gfx950__)
DCUFORGE_KEEP(__gfx1030__) DCUFORGE_KEEP(__gfx1100__) DCUFORGE_KEEP(__gfx1101__)
DCUFORGE_KEEP(__gfx1102__) DCUFORGE_KEEP(__gfx1200__) DCUFORGE_KEEP(__gfx1201__)
DCUFORGE_KEEP(__GFX8__) DCUFORGE_KEEP(__GFX9__) DCUFORGE_KEEP(__GFX10__) DCUFORGE_KEEP(__GFX11__)
DCUFORGE_KEEP(__GFX12__)
// clang-format on

#ifdef DCUFORGE_HIP_VIEW
#undef __CUDACC__
#undef __NVCC__
#undef __CUDA_ARCH__

#define __HIP_PLATFORM_AMD__ 1
#define __HIP_PLATFORM_HCC__ 1
#define USE_ROCM 1
#undef HIP_VERSION_H
#include <hip/hip_version.h>

#ifdef DCUFORGE_GPU_COMPILER
#define __HIP__ 1
#define __HIPCC__ 1
#endif

#ifdef DCUFORGE_DEVICE_PASS
#define __HIP_DEVICE_COMPILE__ 1
#define __AMDGCN__ 1
#define __AMDGPU__ 1
#define __AMD__ 1
#endif

#ifdef DCUFORGE_WAVEFRONT
#define __AMDGCN_WAVEFRONT_SIZE DCUFORGE_WAVEFRONT
#define __AMDGCN_WAVEFRONT_SIZE__ DCUFORGE_WAVEFRONT
#endif

#if DCUFORGE_GFX == 0x900
#define __gfx900__ 1
#elif DCUFORGE_GFX == 0x906
#define __gfx906__ 1
#elif DCUFORGE_GFX == 0x908
#define __gfx908__ 1
#elif DCUFORGE_GFX == 0x90a
#define __gfx90a__ 1
#elif DCUFORGE_GFX == 0x926
#define __gfx926__ 1
#elif DCUFORGE_GFX == 0x928
#define __gfx928__ 1
#elif DCUFORGE_GFX == 0x936
#define __gfx936__ 1
#elif DCUFORGE_GFX == 0x938
#define __gfx938__ 1
#elif DCUFORGE_GFX == 0x940
#define __gfx940__ 1
#elif DCUFORGE_GFX == 0x941
#define __gfx941__ 1
#elif DCUFORGE_GFX == 0x942
#define __gfx942__ 1
#elif DCUFORGE_GFX == 0x950
#define __gfx950__ 1
#elif DCUFORGE_GFX == 0x1030
#define __gfx1030__ 1
#elif DCUFORGE_GFX == 0x1100
#define __gfx1100__ 1
#elif DCUFORGE_GFX == 0x1101
#define __gfx1101__ 1
#elif DCUFORGE_GFX == 0x1102
#define __gfx1102__ 1
#elif DCUFORGE_GFX == 0x1200
#define __gfx1200__ 1
#elif DCUFORGE_GFX == 0x1201
#define __gfx1201__ 1
#endif

#if DCUFORGE_GFX_FAMILY == 8
#define __GFX8__ 1
#elif DCUFORGE_GFX_FAMILY == 9
#define __GFX9__ 1
#elif DCUFORGE_GFX_FAMILY == 10
#define __GFX10__ 1
#elif DCUFORGE_GFX_FAMILY == 11
#define __GFX11__ 1
#elif DCUFORGE_GFX_FAMILY == 12
#define __GFX12__ 1
#endif
#endif
