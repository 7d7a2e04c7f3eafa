// Conversions between number formats, in IEEE 754's four rounding modes.
//
// The hardware stays in its mode "nearest". Another mode takes that result,
// and steps to a neighbour if the exact value lies on the wrong side.
#pragma once
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

// To nearest, toward zero, down and up, as CUDA abbreviates them.
enum Rounding { rn, rz, rd, ru };

struct Bfloat {
  unsigned short bits;
};

template <class Number>
DCUFORGE_ANYWHERE Number widened(Number value) {
  return value;
}
DCUFORGE_ANYWHERE float widened(Bfloat value) {
  return bit_cast<float>(unsigned(value.bits) << 16);
}

template <class Small>
DCUFORGE_ANYWHERE Small nearest(float value) {
  return static_cast<Small>(value);
}
template <>
DCUFORGE_ANYWHERE Bfloat nearest<Bfloat>(float value) {
  const unsigned bits = bits_of(value);
  return {static_cast<unsigned short>(value != value ? 0x7fff
                                                     : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

#ifdef __HIPCC__
DCUFORGE_ANYWHERE float widened(_Float16 value) { return value; }
#endif

template <class Number>
DCUFORGE_ANYWHERE int compared(Number left, Number right) {
  return (left > right) - (left < right);
}

// The sign of `exact - rounded`.
template <class Exact, class Float>
DCUFORGE_ANYWHERE int excess_of(Exact exact, Float rounded) {
  if constexpr (std::is_integral<Exact>::value) {
    const bool is_past_the_largest =
        sizeof(Exact) >= 4 && rounded > double(std::numeric_limits<Exact>::max());
    const bool is_a_rounded_limit =
        sizeof(Exact) == 8 && rounded == double(std::numeric_limits<Exact>::max());
    return is_past_the_largest || is_a_rounded_limit ? -1
                                                     : compared(exact, static_cast<Exact>(rounded));
  } else {
    return compared<Exact>(exact, rounded);
  }
}

template <class Float>
DCUFORGE_ANYWHERE Float directed(Float to_nearest, int excess, Rounding mode) {
  if (mode == rn || excess == 0) return to_nearest;
  auto bits = bits_of(to_nearest);
  const bool is_negative = bits >> (8 * sizeof bits - 1);
  const bool fell_short = (excess > 0) != is_negative,
             rounds_away = mode == (is_negative ? rd : ru);
  if (fell_short && rounds_away) ++bits;
  if (!fell_short && !rounds_away) --bits;
  return bit_cast<Float>(bits);
}

// An inexact value gets its last bit set.
// Rounding that again, to fewer bits, gives what one rounding would.
DCUFORGE_ANYWHERE float to_odd(float to_nearest, int excess) {
  return bit_cast<float>(bits_of(directed(to_nearest, excess, rz)) | (excess != 0));
}

template <class Float>
DCUFORGE_ANYWHERE Float whole(Float value, Rounding mode) {
  if constexpr (sizeof(Float) == 2) {
    return nearest<Float>(whole(widened(value), mode));
  } else if constexpr (sizeof(Float) == 4) {
    if (mode == rd || mode == ru)
      return mode == rd ? __builtin_floorf(value) : __builtin_ceilf(value);
    return mode == rn ? __builtin_rintf(value) : __builtin_truncf(value);
  } else {
    if (mode == rd || mode == ru)
      return mode == rd ? __builtin_floor(value) : __builtin_ceil(value);
    return mode == rn ? __builtin_rint(value) : __builtin_trunc(value);
  }
}

template <class Integer, class Float>
DCUFORGE_ANYWHERE Integer to_integer(Float value, Rounding mode) {
  using Limits = std::numeric_limits<Integer>;
  // What PTX specifies for a NaN: the top bit alone where either side has 64 bits,
  // and otherwise zero.
  const Integer for_nan =
      sizeof(Integer) == 8 || sizeof(Float) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  const Float rounded = whole(value, mode);
  if (value != value) return for_nan;
  if (rounded <= Float(Limits::min())) return Limits::min();
  return rounded >= Float(Limits::max()) ? Limits::max() : static_cast<Integer>(rounded);
}

// Between floats of any size, or between a float and an integer.
template <class To, class From>
DCUFORGE_ANYWHERE To converted(From from, Rounding mode = rn) {
  const auto value = widened(from);
  if constexpr (std::is_integral<To>::value) {
    return to_integer<To>(value, mode);
  } else if constexpr (sizeof(To) == 2) {
    const float odd = to_odd(float(value), excess_of(value, float(value)));
    const To rounded = nearest<To>(odd);
    return directed(rounded, compared(odd, widened(rounded)), mode);
  } else {
    return directed(To(value), excess_of(value, To(value)), mode);
  }
}

}  // namespace dcuforge::layer
