// HIP's halves, and the functions that differ from ours only in the type that they return.
// Its atomics also take types that CUDA's do not, and programs define those forms themselves.
#pragma GCC system_header

// clang-format off
DCUFORGE_KEEP(__half) DCUFORGE_KEEP(__half2) DCUFORGE_KEEP(__half_raw) DCUFORGE_KEEP(__half2_raw)
DCUFORGE_KEEP(half) DCUFORGE_KEEP(half2) DCUFORGE_KEEP(__float2half) DCUFORGE_KEEP(__double2half)
DCUFORGE_KEEP(__float2half2_rn) DCUFORGE_KEEP(__floats2half2_rn) DCUFORGE_KEEP(__short_as_half)
DCUFORGE_KEEP(__ushort_as_half) DCUFORGE_KEEP(__float2half_rn) DCUFORGE_KEEP(__float2half_rz)
DCUFORGE_KEEP(__float2half_rd) DCUFORGE_KEEP(__float2half_ru) DCUFORGE_KEEP(__short2half_rn)
DCUFORGE_KEEP(__short2half_rz) DCUFORGE_KEEP(__short2half_rd) DCUFORGE_KEEP(__short2half_ru)
DCUFORGE_KEEP(__ushort2half_rn) DCUFORGE_KEEP(__ushort2half_rz) DCUFORGE_KEEP(__ushort2half_rd)
DCUFORGE_KEEP(__ushort2half_ru) DCUFORGE_KEEP(__int2half_rn) DCUFORGE_KEEP(__int2half_rz)
DCUFORGE_KEEP(__int2half_rd) DCUFORGE_KEEP(__int2half_ru) DCUFORGE_KEEP(__uint2half_rn)
DCUFORGE_KEEP(__uint2half_rz) DCUFORGE_KEEP(__uint2half_rd) DCUFORGE_KEEP(__uint2half_ru)
DCUFORGE_KEEP(__ll2half_rn) DCUFORGE_KEEP(__ll2half_rz) DCUFORGE_KEEP(__ll2half_rd)
DCUFORGE_KEEP(__ll2half_ru) DCUFORGE_KEEP(__ull2half_rn) DCUFORGE_KEEP(__ull2half_rz)
DCUFORGE_KEEP(__ull2half_rd) DCUFORGE_KEEP(__ull2half_ru) DCUFORGE_KEEP(__float2bfloat16)
DCUFORGE_KEEP(__double2bfloat16) DCUFORGE_KEEP(__float2bfloat162_rn)
DCUFORGE_KEEP(__floats2bfloat162_rn) DCUFORGE_KEEP(__short_as_bfloat16)
DCUFORGE_KEEP(__ushort_as_bfloat16) DCUFORGE_KEEP(atomicAdd) DCUFORGE_KEEP(atomicAdd_system)
DCUFORGE_KEEP(atomicSub) DCUFORGE_KEEP(atomicSub_system) DCUFORGE_KEEP(atomicExch)
DCUFORGE_KEEP(atomicExch_system) DCUFORGE_KEEP(atomicMin) DCUFORGE_KEEP(atomicMin_system)
DCUFORGE_KEEP(atomicMax) DCUFORGE_KEEP(atomicMax_system) DCUFORGE_KEEP(atomicCAS)
DCUFORGE_KEEP(atomicCAS_system) DCUFORGE_KEEP(atomicAnd) DCUFORGE_KEEP(atomicAnd_system)
DCUFORGE_KEEP(atomicOr) DCUFORGE_KEEP(atomicOr_system) DCUFORGE_KEEP(atomicXor)
DCUFORGE_KEEP(atomicXor_system)
// clang-format on

#ifdef DCUFORGE_HIP_VIEW
#define __half hip__half
#define __half2 hip__half2
#define __half_raw hip__half_raw
#define __half2_raw hip__half2_raw
#define half hip_half
#define half2 hip_half2
#define __float2half hip__float2half
#define __double2half hip__double2half
#define __float2half2_rn hip__float2half2_rn
#define __floats2half2_rn hip__floats2half2_rn
#define __short_as_half hip__short_as_half
#define __ushort_as_half hip__ushort_as_half
#define __float2half_rn hip__float2half_rn
#define __float2half_rz hip__float2half_rz
#define __float2half_rd hip__float2half_rd
#define __float2half_ru hip__float2half_ru
#define __short2half_rn hip__short2half_rn
#define __short2half_rz hip__short2half_rz
#define __short2half_rd hip__short2half_rd
#define __short2half_ru hip__short2half_ru
#define __ushort2half_rn hip__ushort2half_rn
#define __ushort2half_rz hip__ushort2half_rz
#define __ushort2half_rd hip__ushort2half_rd
#define __ushort2half_ru hip__ushort2half_ru
#define __int2half_rn hip__int2half_rn
#define __int2half_rz hip__int2half_rz
#define __int2half_rd hip__int2half_rd
#define __int2half_ru hip__int2half_ru
#define __uint2half_rn hip__uint2half_rn
#define __uint2half_rz hip__uint2half_rz
#define __uint2half_rd hip__uint2half_rd
#define __uint2half_ru hip__uint2half_ru
#define __ll2half_rn hip__ll2half_rn
#define __ll2half_rz hip__ll2half_rz
#define __ll2half_rd hip__ll2half_rd
#define __ll2half_ru hip__ll2half_ru
#define __ull2half_rn hip__ull2half_rn
#define __ull2half_rz hip__ull2half_rz
#define __ull2half_rd hip__ull2half_rd
#define __ull2half_ru hip__ull2half_ru
#define __float2bfloat16 hip__float2bfloat16
#define __double2bfloat16 hip__double2bfloat16
#define __float2bfloat162_rn hip__float2bfloat162_rn
#define __floats2bfloat162_rn hip__floats2bfloat162_rn
#define __short_as_bfloat16 hip__short_as_bfloat16
#define __ushort_as_bfloat16 hip__ushort_as_bfloat16
#define atomicAdd hip_atomicAdd
#define atomicAdd_system hip_atomicAdd_system
#define atomicSub hip_atomicSub
#define atomicSub_system hip_atomicSub_system
#define atomicExch hip_atomicExch
#define atomicExch_system hip_atomicExch_system
#define atomicMin hip_atomicMin
#define atomicMin_system hip_atomicMin_system
#define atomicMax hip_atomicMax
#define atomicMax_system hip_atomicMax_system
#define atomicCAS hip_atomicCAS
#define atomicCAS_system hip_atomicCAS_system
#define atomicAnd hip_atomicAnd
#define atomicAnd_system hip_atomicAnd_system
#define atomicOr hip_atomicOr
#define atomicOr_system hip_atomicOr_system
#define atomicXor hip_atomicXor
#define atomicXor_system hip_atomicXor_system
#endif
