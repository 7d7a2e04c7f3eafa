// CUDA's functions and constants for __nv_bfloat16 and __nv_bfloat162,
// which the including header has declared.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/arithmetic.h>
#include <dcuforge/cuda/operators.h>
#include <dcuforge/cuda/update.h>

#define DCUFORGE_ONE __nv_bfloat16
#define DCUFORGE_TWO __nv_bfloat162
#define DCUFORGE_NUMBER dcuforge::layer::Bfloat
#define DCUFORGE_NAMED(left, right) left##bfloat16##right
#define DCUFORGE_NAMED2(left, right) left##bfloat162##right
#define DCUFORGE_DOUBLED __bfloat162bfloat162
#include <dcuforge/cuda/small_floats.inc>

#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
DCUFORGE_OPERATORS(__nv_bfloat16, , __h, __float2bfloat16(1))
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
DCUFORGE_OPERATORS(__nv_bfloat162, 2, __hb, __float2bfloat162_rn(1))
#endif

#ifndef CUDART_INF_BF16
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#endif
