// PTX's floating-point instructions, beyond what arithmetic.h has.
// An approximate one is at least as close as PTX asks.
#pragma once
#include <dcuforge/cuda/matrices.h>

namespace dcuforge::ptx {

using namespace layer;

template <class Float>
DCUFORGE_DEVICE bool is_subnormal(Float value) {
  const double least_normal = sizeof(Float) == 8                     ? 0x1p-1022
                              : std::is_same<Float, _Float16>::value ? 0x1p-14
                                                                     : 0x1p-126;
  return widened(value) != 0 && widened(magnitude(value)) < decltype(widened(value))(least_normal);
}

template <class Float>
DCUFORGE_DEVICE bool has_sign(Float value) {
  return bits_of(value) != bits_of(magnitude(value));
}

template <class Float>
DCUFORGE_DEVICE Float with_sign(bool is_negative, Float value) {
  return is_negative ? negated(magnitude(value)) : magnitude(value);
}

// For `.ftz`.
template <class Float>
DCUFORGE_DEVICE Float flushed(Float value) {
  return is_subnormal(value) ? with_sign(has_sign(value), Float{}) : value;
}

// For `.xorsign.abs`: `chosen` is one of the magnitudes.
template <class Float>
DCUFORGE_DEVICE Float with_signs_of(Float left, Float right, Float chosen) {
  return is_nan(chosen) ? chosen : with_sign(has_sign(left) != has_sign(right), chosen);
}

// For `.satfinite`.
template <class Float>
DCUFORGE_DEVICE Float finite(Float value) {
  return __builtin_isinf(widened(value)) ? bit_cast<Float, Word<sizeof(Float)>>(bits_of(value) - 1)
                                         : value;
}

using layer::to_tensor_float;

// To a tensor float's 10 bits of fraction, in another mode.
DCUFORGE_DEVICE float to_tensor_float(float value, Rounding mode) {
  const unsigned bits = bits_of(value), half = mode == rn ? 0xfff + (bits >> 13 & 1) : 0;
  return is_nan(value) ? bit_cast<float>(0x7fffe000) : bit_cast<float>((bits + half) & ~0x1fffu);
}

}  // namespace dcuforge::ptx
