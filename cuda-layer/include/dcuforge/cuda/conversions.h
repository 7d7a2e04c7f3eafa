// Conversions between number formats, in IEEE 754's four rounding modes.
//
// The hardware stays in its mode "nearest". Another mode takes that result,
// and steps to a neighbour if the exact value lies on the wrong side.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

// clang-format off
#define DCUFORGE_EACH_INTEGER(each)                                                 \
  each(char) each(signed char) each(unsigned char) each(short) each(unsigned short) \
  each(int) each(unsigned) each(long) each(unsigned long) each(long long) each(unsigned long long)
// clang-format on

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

// The bits of the nearest magnitude in a narrower format, were its exponent unlimited.
template <int Fraction, int Bias>
DCUFORGE_ANYWHERE unsigned narrowed_magnitude(float value) {
  const unsigned bits = bits_of(value), significand = (bits & 0x7fffff) | 0x800000;
  const int exponent = int(bits >> 23 & 0xff) - 127 + Bias, kept = exponent < 1 ? 1 : exponent;
  const int dropped = 23 - Fraction + kept - exponent;
  if (dropped > 24) return 0;
  const unsigned half_to_even = (1u << (dropped - 1)) - 1 + (significand >> dropped & 1);
  return ((kept - 1) << Fraction) + ((significand + half_to_even) >> dropped);
}

// The value of a finite magnitude in such a format.
template <int Fraction, int Bias>
DCUFORGE_ANYWHERE float widened_magnitude(unsigned bits) {
  if (bits >> Fraction == 0) return float(bits) / (1 << (Bias - 1 + Fraction));
  return bit_cast<float>((bits << (23 - Fraction)) + ((127 - Bias) << 23));
}

// A host's compiler may have no _Float16, or no library for it.
struct SoftHalf {
  unsigned short bits;
};

DCUFORGE_ANYWHERE float widened(SoftHalf value) {
  const unsigned bits = value.bits & 0x7fff;
  const float size = bits < 0x7c00    ? widened_magnitude<10, 15>(bits)
                     : bits == 0x7c00 ? __builtin_inff()
                                      : __builtin_nanf("");
  return value.bits >> 15 ? -size : size;
}
template <>
DCUFORGE_ANYWHERE SoftHalf nearest<SoftHalf>(float value) {
  if (value != value) return {0x7fff};
  const unsigned size = narrowed_magnitude<10, 15>(value), sign = bits_of(value) >> 31 << 15;
  return {static_cast<unsigned short>(sign | (size < 0x7c00 ? size : 0x7c00))};
}

#ifdef DCUFORGE_GPU_COMPILER
DCUFORGE_ANYWHERE float widened(_Float16 value) { return value; }
#endif

#ifdef DCUFORGE_DEVICE_PASS
using Half = _Float16;

// clang folds a product and its conversion into one instruction that adds +0, so -0 is lost.
// Two steps that change nothing keep them apart: ldexp in clang 17, and the other from 19 on.
template <>
DCUFORGE_ANYWHERE _Float16 nearest<_Float16>(float value) {
  if (__builtin_constant_p(value)) return value;
  return __builtin_canonicalizef(__builtin_amdgcn_ldexpf(value, 0));
}
#else
using Half = SoftHalf;
#endif

// The 8-bit floats e4m3 and e5m2, by the bits of their fraction. e4m3 has no infinity.
template <int Fraction>
DCUFORGE_ANYWHERE unsigned char to_fp8(float value, bool saturates = true) {
  constexpr unsigned largest = Fraction == 3 ? 0x7e : 0x7b;
  if (value != value) return 0x7f;
  const unsigned size = narrowed_magnitude < Fraction, Fraction == 3 ? 7 : 15 > (value);
  const unsigned overflowed = saturates ? largest : largest + 1;
  return bits_of(value) >> 31 << 7 | (size > largest ? overflowed : size);
}

template <int Fraction>
DCUFORGE_ANYWHERE float from_fp8(unsigned char bits) {
  if (Fraction == 2) return widened(bit_cast<Half, unsigned short>(bits << 8));
  if ((bits & 0x7f) == 0x7f) return bit_cast<float>(0x7fffffff);
  const float size = widened_magnitude<3, 7>(bits & 0x7f);
  return bits >> 7 ? -size : size;
}

template <class One, class Pair>
DCUFORGE_ANYWHERE One half_of(const Pair& pair, int index) {
  struct Halves {
    unsigned short each[2];
  };
  return bit_cast<One>(bit_cast<Halves>(pair).each[index]);
}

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

template <class Exact>
DCUFORGE_ANYWHERE float to_odd(Exact value) {
  return to_odd(float(value), excess_of(value, float(value)));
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
    const float odd = to_odd(value);
    const To rounded = nearest<To>(odd);
    return directed(rounded, compared(odd, widened(rounded)), mode);
  } else {
    return directed(To(value), excess_of(value, To(value)), mode);
  }
}

}  // namespace dcuforge::layer
