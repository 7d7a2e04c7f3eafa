// CUDA's 8-bit floats. The GPU has no instructions for them, so they convert in software.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/bfloat16.h>
#include <dcuforge/cuda/conversions.h>

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace dcuforge::layer {

// The first value takes the lowest byte.
template <class... Numbers>
DCUFORGE_ANYWHERE unsigned packed_fp8(__nv_saturation_t saturation,
                                      __nv_fp8_interpretation_t format, Numbers... values) {
  const bool saturates = saturation == __NV_SATFINITE;
  const float each[] = {to_odd(widened(values))...};
  unsigned packed = 0;
  for (unsigned at = 0; at < sizeof...(values); ++at) {
    const unsigned byte =
        format == __NV_E4M3 ? to_fp8<3>(each[at], saturates) : to_fp8<2>(each[at], saturates);
    packed |= byte << 8 * at;
  }
  return packed;
}

DCUFORGE_ANYWHERE float unpacked_fp8(__nv_fp8_interpretation_t format, unsigned packed,
                                     int at = 0) {
  return format == __NV_E4M3 ? from_fp8<3>(packed >> 8 * at) : from_fp8<2>(packed >> 8 * at);
}

}  // namespace dcuforge::layer

#define DCUFORGE_TO_FP8(Storage, name, From, ...)                        \
  DCUFORGE_ANYWHERE Storage name(From x, __nv_saturation_t saturation,   \
                                 __nv_fp8_interpretation_t format) {     \
    return dcuforge::layer::packed_fp8(saturation, format, __VA_ARGS__); \
  }
#define DCUFORGE_FROM_KIND(kind, One, Two, Number)                        \
  DCUFORGE_TO_FP8(__nv_fp8_storage_t, __nv_cvt_##kind##_to_fp8, One,      \
                  dcuforge::layer::bit_cast<Number>(x))                   \
  DCUFORGE_TO_FP8(__nv_fp8x2_storage_t, __nv_cvt_##kind##2_to_fp8x2, Two, \
                  dcuforge::layer::bit_cast<Number>(x.x), dcuforge::layer::bit_cast<Number>(x.y))
DCUFORGE_FROM_KIND(float, float, float2, float)
DCUFORGE_FROM_KIND(double, double, double2, double)
DCUFORGE_FROM_KIND(halfraw, __half_raw, __half2_raw, dcuforge::layer::Half)
DCUFORGE_FROM_KIND(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, dcuforge::layer::Bfloat)
#undef DCUFORGE_FROM_KIND
#undef DCUFORGE_TO_FP8

DCUFORGE_ANYWHERE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                     __nv_fp8_interpretation_t format) {
  const float value = dcuforge::layer::unpacked_fp8(format, x);
  return value != value ? CUDART_NAN_FP16 : __float2half(value);
}
DCUFORGE_ANYWHERE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                         __nv_fp8_interpretation_t format) {
  return __half2(__nv_cvt_fp8_to_halfraw(x, format), __nv_cvt_fp8_to_halfraw(x >> 8, format));
}

#define DCUFORGE_NAMED(count) __nv_fp8##count##_e4m3
#define DCUFORGE_FORMAT __NV_E4M3
#include <dcuforge/cuda/fp8_types.inc>

#define DCUFORGE_NAMED(count) __nv_fp8##count##_e5m2
#define DCUFORGE_FORMAT __NV_E5M2
#include <dcuforge/cuda/fp8_types.inc>
