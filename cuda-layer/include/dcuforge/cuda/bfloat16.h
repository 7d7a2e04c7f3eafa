// __nv_bfloat16 and __nv_bfloat162, on either route.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/half.h>

#ifdef DCUFORGE_PORTED
#include <hip/hip_bf16.h>
#else
#define DCUFORGE_ONE __nv_bfloat16
#define DCUFORGE_TWO __nv_bfloat162
#define DCUFORGE_ONE_RAW __nv_bfloat16_raw
#define DCUFORGE_TWO_RAW __nv_bfloat162_raw
#define DCUFORGE_NUMBER dcuforge::layer::Bfloat
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define DCUFORGE_CONVERTS
#endif
#define DCUFORGE_OWN_MEMBERS                               \
  explicit DCUFORGE_ANYWHERE __nv_bfloat16(const __half&); \
                                                           \
 protected:                                                \
  unsigned short __x;
#include <dcuforge/cuda/small_types.inc>

#include <dcuforge/cuda/bfloat16_functions.h>

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

DCUFORGE_ANYWHERE __nv_bfloat16::__nv_bfloat16(const __half& value)
    : __nv_bfloat16(__float2bfloat16(__half2float(value))) {}
DCUFORGE_ANYWHERE __half::__half(const __nv_bfloat16& value)
    : __half(__float2half(__bfloat162float(value))) {}
#endif
