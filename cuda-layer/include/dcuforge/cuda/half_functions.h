// CUDA's functions and constants for __half and __half2, which the including header has declared.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/arithmetic.h>
#include <dcuforge/cuda/update.h>

using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;
using nv_half = __half;
using nv_half2 = __half2;

#define DCUFORGE_ONE __half
#define DCUFORGE_TWO __half2
#define DCUFORGE_NUMBER dcuforge::layer::Half
#ifdef DCUFORGE_DEVICE_PASS
#define DCUFORGE_PACKED dcuforge::layer::PackedHalves
#endif
#define DCUFORGE_NAMED(left, right) left##half##right
#define DCUFORGE_NAMED2(left, right) left##half2##right
#define DCUFORGE_DOUBLED __half2half2
#include <dcuforge/cuda/small_floats.inc>

#ifndef CUDART_INF_FP16
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif
