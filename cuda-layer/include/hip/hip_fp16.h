// HIP's header, and then CUDA's half functions.
// HIP 5 ignores the rounding mode in most of its conversions.
#pragma once
#pragma GCC system_header
#include <hip/hip_version.h>

#if defined(DCUFORGE_KEEPS_HIPS_HALF) || defined(HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H) || \
    !defined(__HIPCC__)
#include_next <hip/hip_fp16.h>
#else

#if HIP_VERSION_MAJOR >= 6
#include_next <hip/hip_fp16.h>
#else
// There a pair's x and y are integers, so `float(pair.x)` would give its bits.
// HIP's type gets another name.
#define __half2 dcuforge_hips_half2
#define half2 dcuforge_hips_half2_alias
#include_next <hip/hip_fp16.h>
#undef half2
#undef __half2

struct alignas(4) __attribute__((may_alias)) __half2 {
  __half x, y;

  __half2() = default;
  DCUFORGE_ANYWHERE __half2(const __half& low, const __half& high) : x(low), y(high) {}
  DCUFORGE_ANYWHERE __half2(const __half2_raw& raw)
      : __half2(dcuforge::layer::bit_cast<__half2>(raw)) {}
  DCUFORGE_ANYWHERE __half2(const dcuforge_hips_half2& own)
      : __half2(dcuforge::layer::bit_cast<__half2>(own)) {}
  DCUFORGE_ANYWHERE operator __half2_raw() const {
    return dcuforge::layer::bit_cast<__half2_raw>(*this);
  }
  DCUFORGE_ANYWHERE operator dcuforge_hips_half2() const {
    return dcuforge::layer::bit_cast<dcuforge_hips_half2>(*this);
  }
};
#ifndef HIP_NO_HALF
using half2 = __half2;
#endif
#endif

#define DCUFORGE_ONE __half
#define DCUFORGE_TWO __half2
#define DCUFORGE_NUMBER _Float16
#define DCUFORGE_NAMED(left, right) left##half##right
#define DCUFORGE_NAMED2(left, right) left##half2##right
#define DCUFORGE_DOUBLED __half2half2
#include <dcuforge/cuda/small_floats.inc>

#ifndef __HIP_NO_HALF_OPERATORS__
#include <dcuforge/cuda/operators.h>
// clang-format off: it takes all from here to the next semicolon for one declaration.
// HIP's hold for a NaN.
DCUFORGE_WINS DCUFORGE_COMPARING_OPERATOR(__half, <=, __hle)
DCUFORGE_WINS DCUFORGE_COMPARING_OPERATOR(__half, >=, __hge)
#if HIP_VERSION_MAJOR < 6
DCUFORGE_OPERATORS(__half2, 2, __hb, __float2half2_rn(1))
#else
// HIP's hold if they do for one half of the pair.
DCUFORGE_WINS DCUFORGE_COMPARING_OPERATOR(__half2, !=, __hbneu2)
DCUFORGE_WINS DCUFORGE_COMPARING_OPERATOR(__half2, <=, __hble2)
DCUFORGE_WINS DCUFORGE_COMPARING_OPERATOR(__half2, >=, __hbge2)
#endif
#endif

#ifndef CUDART_INF_FP16
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif

using nv_half = __half;
// clang-format on
using __nv_half = __half;
using nv_half2 = __half2;
using __nv_half2 = __half2;
#endif
