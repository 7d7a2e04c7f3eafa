// Floating-point operations that round once, in any mode,
// and that the compiler never fuses with a neighbour.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/conversions.h>

#ifdef __clang__
#define DCUFORGE_UNFUSED _Pragma("clang fp contract(off)")
#else
#define DCUFORGE_UNFUSED
#endif

namespace dcuforge::layer {

// As frexp and ldexp. Before clang 17 those are calls of a library that the GPU lacks.
DCUFORGE_ANYWHERE double fraction_of(double value, int* exponent) {
#ifdef DCUFORGE_DEVICE_PASS
  *exponent = __builtin_amdgcn_frexp_exp(value);
  return __builtin_amdgcn_frexp_mant(value);
#else
  return __builtin_frexp(value, exponent);
#endif
}
DCUFORGE_ANYWHERE double times_two_to(double value, int exponent) {
#ifdef DCUFORGE_DEVICE_PASS
  return __builtin_amdgcn_ldexp(value, exponent);
#else
  return __builtin_ldexp(value, exponent);
#endif
}

// Leaves the rounded sum in `sum`, and returns what the rounding lost.
DCUFORGE_ANYWHERE double add_exactly(double& sum, double term) {
  DCUFORGE_UNFUSED
  const double before = sum;
  sum = before + term;
  const double added = sum - before;
  return (before - (sum - added)) + (term - added);
}

// The exact sign of `left * right + addend - result`, for finite operands.
// `result` is that sum, rounded.
DCUFORGE_ANYWHERE int excess_of(float left, float right, float addend, float result) {
  DCUFORGE_UNFUSED
  double sum = double(left) * right;
  const double lost = add_exactly(sum, addend);
  return compared((sum - result) + lost, 0.0);
}

DCUFORGE_ANYWHERE int excess_of(double left, double right, double addend, double result) {
  DCUFORGE_UNFUSED
  if (__builtin_isinf(result)) return compared(0.0, result);
  if (left == 0 || right == 0) return compared(addend, result);
  // The product is brought near 1, so that no part of it underflows.
  // Of a term that is far away, only the sign counts.
  int left_exponent, right_exponent;
  left = fraction_of(left, &left_exponent);
  right = fraction_of(right, &right_exponent);
  const auto scaled = [&](double value) {
    int exponent;
    const double fraction = fraction_of(value, &exponent);
    exponent -= left_exponent + right_exponent;
    return times_two_to(fraction, exponent < -300 ? -300 : exponent > 300 ? 300 : exponent);
  };
  // The parts never overlap, and grow in size.
  // So the last one that is not zero has the sign of the whole.
  double parts[4] = {__builtin_fma(left, right, -(left * right)), left * right, scaled(addend),
                     -scaled(result)};
  for (int term = 2; term < 4; ++term) {
    for (int part = 0; part < term; ++part) parts[part] = add_exactly(parts[term], parts[part]);
  }
  int sign = 0;
  for (double part : parts) sign = part == 0 ? sign : compared(part, 0.0);
  return sign;
}

DCUFORGE_ANYWHERE float fused(float left, float right, float addend) {
  return __builtin_fmaf(left, right, addend);
}
DCUFORGE_ANYWHERE double fused(double left, double right, double addend) {
  return __builtin_fma(left, right, addend);
}

template <class... Floats>
DCUFORGE_ANYWHERE bool are_finite(Floats... values) {
  return (__builtin_isfinite(values) && ...);
}

template <class Float>
DCUFORGE_ANYWHERE Float multiply_add(Float left, Float right, Float addend, Rounding mode = rn) {
  const Float result = fused(left, right, addend);
  if (mode == rn || !are_finite(left, right, addend)) return result;
  const int excess = excess_of(left, right, addend, result);
  // Rounding down makes x - x a negative zero.
  if (mode == rd && result == 0 && excess == 0) return -fused(-left, right, -addend);
  return directed(result, excess, mode);
}

template <class Float>
DCUFORGE_ANYWHERE Float sum(Float left, Float right, Rounding mode = rn) {
  DCUFORGE_UNFUSED
  return mode == rn ? left + right : multiply_add(left, Float(1), right, mode);
}

template <class Float>
DCUFORGE_ANYWHERE Float product(Float left, Float right, Rounding mode = rn) {
  DCUFORGE_UNFUSED
  const Float result = left * right;
  if (mode == rn || !are_finite(left, right)) return result;
  return directed(result, excess_of(left, right, Float(0), result), mode);
}

template <class Float>
DCUFORGE_ANYWHERE Float quotient(Float dividend, Float divisor, Rounding mode = rn) {
  const Float result = dividend / divisor;
  if (mode == rn || !are_finite(dividend, divisor) || divisor == 0) return result;
  if (!are_finite(result)) return directed(result, compared<Float>(0, result), mode);
  const int remainder = -excess_of(result, divisor, -dividend, Float(0));
  return directed(result, divisor < 0 ? -remainder : remainder, mode);
}

// CUDA's fast division, which gives zero for a divisor above 2^126.
DCUFORGE_ANYWHERE float limited_quotient(float dividend, float divisor) {
  const bool is_huge = __builtin_fabsf(divisor) > bit_cast<float>(0x7e800000);
  return is_huge ? dividend * __builtin_copysignf(0, divisor) : dividend / divisor;
}

#ifdef DCUFORGE_GPU_COMPILER
template <class Float>
DCUFORGE_DEVICE Float square_root(Float value, Rounding mode = rn) {
  // The instruction for floats may be one off in the last place.
  const Float result = Float(__ocml_sqrt_f64(value));
  if (mode == rn || !are_finite(result)) return result;
  return directed(result, -excess_of(result, result, -value, Float(0)), mode);
}

// 16-bit floats round only to nearest.
DCUFORGE_ANYWHERE _Float16 sum(_Float16 left, _Float16 right, Rounding = rn) {
  DCUFORGE_UNFUSED
  return left + right;
}
DCUFORGE_ANYWHERE _Float16 product(_Float16 left, _Float16 right, Rounding = rn) {
  DCUFORGE_UNFUSED
  return left * right;
}
DCUFORGE_DEVICE _Float16 multiply_add(_Float16 left, _Float16 right, _Float16 addend,
                                      Rounding = rn) {
  return __builtin_fmaf16(left, right, addend);
}

// The GPU computes both halves of a word in one instruction.
using PackedHalves = _Float16 __attribute__((ext_vector_type(2)));
DCUFORGE_ANYWHERE PackedHalves sum(PackedHalves left, PackedHalves right) {
  DCUFORGE_UNFUSED
  return left + right;
}
DCUFORGE_ANYWHERE PackedHalves product(PackedHalves left, PackedHalves right) {
  DCUFORGE_UNFUSED
  return left * right;
}
DCUFORGE_DEVICE PackedHalves multiply_add(PackedHalves left, PackedHalves right,
                                          PackedHalves addend) {
  return __ocml_fma_2f16(left, right, addend);
}
DCUFORGE_ANYWHERE PackedHalves larger(PackedHalves left, PackedHalves right) {
  return __builtin_elementwise_max(left, right);
}
DCUFORGE_ANYWHERE PackedHalves smaller(PackedHalves left, PackedHalves right) {
  return __builtin_elementwise_min(left, right);
}
#endif

// A float has so many more bits that a sum or product may pass through one.
#define DCUFORGE_THROUGH_FLOAT(Small)                                                          \
  DCUFORGE_ANYWHERE Small sum(Small left, Small right, Rounding = rn) {                        \
    return nearest<Small>(sum(widened(left), widened(right)));                                 \
  }                                                                                            \
  DCUFORGE_ANYWHERE Small product(Small left, Small right, Rounding = rn) {                    \
    return nearest<Small>(product(widened(left), widened(right)));                             \
  }                                                                                            \
  DCUFORGE_ANYWHERE Small multiply_add(Small left, Small right, Small addend, Rounding = rn) { \
    const float result = fused(widened(left), widened(right), widened(addend));                \
    return nearest<Small>(                                                                     \
        to_odd(result, excess_of(widened(left), widened(right), widened(addend), result)));    \
  }
DCUFORGE_THROUGH_FLOAT(Bfloat)
DCUFORGE_THROUGH_FLOAT(SoftHalf)
#undef DCUFORGE_THROUGH_FLOAT

// These alone may be fused, where the hardware has the type.
template <class Small>
DCUFORGE_ANYWHERE Small fusible_sum(Small left, Small right) {
  if constexpr (std::is_class<Small>::value) {
    return sum(left, right);
  } else {
    return left + right;
  }
}
template <class Small>
DCUFORGE_ANYWHERE Small fusible_product(Small left, Small right) {
  if constexpr (std::is_class<Small>::value) {
    return product(left, right);
  } else {
    return left * right;
  }
}

template <class Float>
DCUFORGE_ANYWHERE Float negated(Float value) {
  if constexpr (std::is_class<Float>::value) {
    return {static_cast<unsigned short>(value.bits ^ 0x8000)};
  } else {
    return -value;
  }
}

template <class Float>
DCUFORGE_ANYWHERE Float magnitude(Float value) {
  return bit_cast<Float, Word<sizeof(Float)>>(bits_of(value) & Word<sizeof(Float)>(-1) >> 1);
}

template <class Float>
DCUFORGE_ANYWHERE bool is_nan(Float value) {
  return widened(value) != widened(value);
}

template <class Float>
DCUFORGE_ANYWHERE Float canonical_nan() {
  return bit_cast<Float, Word<sizeof(Float)>>(Word<sizeof(Float)>(-1) >> 1);
}

// A NaN loses to a number, unless `keeps_nan`. CUDA puts -0 below +0, as the GPU does.
template <class Float>
DCUFORGE_ANYWHERE Float larger(Float left, Float right, bool keeps_nan = false) {
  if (keeps_nan && (is_nan(left) || is_nan(right))) return canonical_nan<Float>();
#ifndef DCUFORGE_DEVICE_PASS
  if (widened(left) == widened(right)) return bits_of(left) < bits_of(right) ? left : right;
#endif
  if constexpr (sizeof(Float) == 8) {
    return __builtin_fmax(left, right);
  } else {
    return nearest<Float>(__builtin_fmaxf(widened(left), widened(right)));
  }
}

template <class Float>
DCUFORGE_ANYWHERE Float smaller(Float left, Float right, bool keeps_nan = false) {
  if (keeps_nan && (is_nan(left) || is_nan(right))) return canonical_nan<Float>();
#ifndef DCUFORGE_DEVICE_PASS
  if (widened(left) == widened(right)) return bits_of(left) > bits_of(right) ? left : right;
#endif
  if constexpr (sizeof(Float) == 8) {
    return __builtin_fmin(left, right);
  } else {
    return nearest<Float>(__builtin_fminf(widened(left), widened(right)));
  }
}

// Into [+0, 1]. A NaN gives +0.
template <class Float>
DCUFORGE_ANYWHERE Float saturated(Float value) {
  return widened(value) > 1 ? converted<Float>(1.0f) : widened(value) > 0 ? value : Float{};
}

// Negative values give +0, and a NaN stays one.
template <class Float>
DCUFORGE_ANYWHERE Float rectified(Float value) {
  return is_nan(value) ? canonical_nan<Float>() : widened(value) > 0 ? value : Float{};
}

}  // namespace dcuforge::layer
