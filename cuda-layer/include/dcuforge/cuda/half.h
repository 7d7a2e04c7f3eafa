// __half and __half2, on either route.
#pragma once
#pragma GCC system_header

#ifdef DCUFORGE_PORTED
#include <hip/hip_fp16.h>
#else
#include <dcuforge/cuda/operators.h>
#include <dcuforge/cuda/conversions.h>
#include <vector_functions.h>

struct __nv_bfloat16;

#define DCUFORGE_ONE __half
#define DCUFORGE_TWO __half2
#define DCUFORGE_ONE_RAW __half_raw
#define DCUFORGE_TWO_RAW __half2_raw
#define DCUFORGE_NUMBER dcuforge::layer::Half
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define DCUFORGE_CONVERTS
#endif
#define DCUFORGE_OWN_MEMBERS                               \
  explicit DCUFORGE_ANYWHERE __half(const __nv_bfloat16&); \
                                                           \
 protected:                                                \
  unsigned short __x;
#include <dcuforge/cuda/small_types.inc>

#include <dcuforge/cuda/half_functions.h>

#ifndef __CUDA_NO_HALF_OPERATORS__
DCUFORGE_OPERATORS(__half, , __h, __float2half(1))
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
DCUFORGE_OPERATORS(__half2, 2, __hb, __float2half2_rn(1))
#endif

#ifndef CUDA_NO_HALF
using half = __half;
using half2 = __half2;
#endif
#endif
