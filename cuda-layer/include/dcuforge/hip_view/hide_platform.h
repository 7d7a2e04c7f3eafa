// Takes away the macros by which a source knows that HIP compiles it, and for which GPU.
// platform.h gives them back from these notes. The stack of push_macro cannot hold them,
// since a precompiled header does not keep it.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#if defined(__gfx900__)
#define DCUFORGE_GFX 0x900
#elif defined(__gfx906__)
#define DCUFORGE_GFX 0x906
#elif defined(__gfx908__)
#define DCUFORGE_GFX 0x908
#elif defined(__gfx90a__)
#define DCUFORGE_GFX 0x90a
#elif defined(__gfx926__)
#define DCUFORGE_GFX 0x926
#elif defined(__gfx928__)
#define DCUFORGE_GFX 0x928
#elif defined(__gfx936__)
#define DCUFORGE_GFX 0x936
#elif defined(__gfx938__)
#define DCUFORGE_GFX 0x938
#elif defined(__gfx940__)
#define DCUFORGE_GFX 0x940
#elif defined(__gfx941__)
#define DCUFORGE_GFX 0x941
#elif defined(__gfx942__)
#define DCUFORGE_GFX 0x942
#elif defined(__gfx950__)
#define DCUFORGE_GFX 0x950
#elif defined(__gfx1030__)
#define DCUFORGE_GFX 0x1030
#elif defined(__gfx1100__)
#define DCUFORGE_GFX 0x1100
#elif defined(__gfx1101__)
#define DCUFORGE_GFX 0x1101
#elif defined(__gfx1102__)
#define DCUFORGE_GFX 0x1102
#elif defined(__gfx1200__)
#define DCUFORGE_GFX 0x1200
#elif defined(__gfx1201__)
#define DCUFORGE_GFX 0x1201
#endif

#if defined(__GFX8__)
#define DCUFORGE_GFX_FAMILY 8
#elif defined(__GFX9__)
#define DCUFORGE_GFX_FAMILY 9
#elif defined(__GFX10__)
#define DCUFORGE_GFX_FAMILY 10
#elif defined(__GFX11__)
#define DCUFORGE_GFX_FAMILY 11
#elif defined(__GFX12__)
#define DCUFORGE_GFX_FAMILY 12
#endif

#if __AMDGCN_WAVEFRONT_SIZE == 64 || __AMDGCN_WAVEFRONT_SIZE__ == 64
#define DCUFORGE_WAVEFRONT 64
#elif __AMDGCN_WAVEFRONT_SIZE == 32 || __AMDGCN_WAVEFRONT_SIZE__ == 32
#define DCUFORGE_WAVEFRONT 32
#endif

#undef HIP_VERSION_H
#undef HIP_VERSION
#undef HIP_VERSION_MAJOR
#undef HIP_VERSION_MINOR
#undef HIP_VERSION_PATCH
#undef __HIP_PLATFORM_AMD__
#undef __HIP_PLATFORM_HCC__
#undef USE_ROCM
#undef __HIP__
#undef __HIPCC__
#undef __HIP_DEVICE_COMPILE__
#undef __AMDGCN__
#undef __AMDGPU__
#undef __AMD__
#undef __AMDGCN_WAVEFRONT_SIZE
#undef __AMDGCN_WAVEFRONT_SIZE__
#undef __gfx900__
#undef __gfx906__
#undef __gfx908__
#undef __gfx90a__
#undef __gfx926__
#undef __gfx928__
#undef __gfx936__
#undef __gfx938__
#undef __gfx940__
#undef __gfx941__
#undef __gfx942__
#undef __gfx950__
#undef __gfx1030__
#undef __gfx1100__
#undef __gfx1101__
#undef __gfx1102__
#undef __gfx1200__
#undef __gfx1201__
#undef __GFX8__
#undef __GFX9__
#undef __GFX10__
#undef __GFX11__
#undef __GFX12__
