// CUDA's mathematical functions on the device, where HIP lacks them or gives another value or type.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/arithmetic.h>

namespace dcuforge::layer {

template <class Float, class Result = float>
using IfFloat = If<std::is_same<Float, float>::value, Result>;

// The elements are scaled, so that no square overflows or is lost.
DCUFORGE_DEVICE double length_of(int count, const double* elements) {
  double largest = 0, squares = 0;
  for (int at = 0; at < count; ++at) largest = larger(largest, magnitude(elements[at]));
  if (__builtin_isinf(largest)) return largest;
  int exponent;
  fraction_of(largest, &exponent);
  for (int at = 0; at < count; ++at) {
    const double scaled = times_two_to(elements[at], -exponent);
    squares += scaled * scaled;
  }
  return times_two_to(square_root(squares), exponent);
}

DCUFORGE_DEVICE double length_of(int count, const float* elements) {
  double squares = 0;
  for (int at = 0; at < count; ++at) {
    if (__builtin_isinf(elements[at])) return __builtin_inf();
    squares += double(elements[at]) * elements[at];
  }
  return square_root(squares);
}

// HIP climbs from the orders 0 and 1, which loses every digit once the order passes x.
// There this descends instead: a continued fraction gives the ratios of neighbouring orders.
DCUFORGE_DEVICE double bessel_first_kind(int order, double x) {
  if (order < 0) return canonical_nan<double>();
  if (order < 2 || !(magnitude(x) < order)) return jn(order, x);
  const int stable = magnitude(x);
  double ratio = 0, result = jn(stable, x);
  for (long long at = order + 20 + int(square_root(160.0 * order)); at > stable; --at) {
    ratio = x / (2 * at - x * ratio);
    if (at <= order) result *= ratio;
  }
  return result;
}

}  // namespace dcuforge::layer

#define DCUFORGE_MENDED DCUFORGE_WINS DCUFORGE_DEVICE

DCUFORGE_MENDED float __tanhf(float x) { return __ocml_tanh_f32(x); }
DCUFORGE_MENDED float __fdividef(float x, float y) {
  return dcuforge::layer::limited_quotient(x, y);
}
// CUDA defines it so. A negative base gives a NaN, even with a whole exponent.
DCUFORGE_MENDED float __powf(float x, float y) { return exp2f(y * log2f(x)); }

#define DCUFORGE_OF_TYPE(Float, f)                                   \
  /* clang 17 loses the sign of a zero here. */                      \
  DCUFORGE_MENDED Float round##f(Float x) {                          \
    return __builtin_copysign##f(__builtin_round##f(x), x);          \
  }                                                                  \
  DCUFORGE_MENDED int ilogb##f(Float x) {                            \
    int exponent;                                                    \
    dcuforge::layer::fraction_of(x, &exponent);                      \
    if (x == 0 || x != x) return -__INT_MAX__ - 1;                   \
    return __builtin_isinf(x) ? __INT_MAX__ : exponent - 1;          \
  }                                                                  \
  DCUFORGE_MENDED Float scalbln##f(Float x, long exponent) {         \
    return ldexp##f(x, dcuforge::layer::clamped<int>(exponent));     \
  }                                                                  \
  DCUFORGE_MENDED Float norm##f(int count, const Float* elements) {  \
    return dcuforge::layer::length_of(count, elements);              \
  }                                                                  \
  DCUFORGE_MENDED Float rnorm##f(int count, const Float* elements) { \
    return 1 / dcuforge::layer::length_of(count, elements);          \
  }                                                                  \
  DCUFORGE_MENDED Float jn##f(int order, Float x) {                  \
    return dcuforge::layer::bessel_first_kind(order, x);             \
  }
DCUFORGE_OF_TYPE(float, f)
DCUFORGE_OF_TYPE(double, )
DCUFORGE_MENDED float round(float x) { return roundf(x); }
DCUFORGE_MENDED int ilogb(float x) { return ilogbf(x); }

// HIP's wrap around where the integer is too small.
#define DCUFORGE_ROUNDED(Integer, name, Float, rounded) \
  DCUFORGE_MENDED Integer name(Float x) { return dcuforge::layer::converted<Integer>(rounded(x)); }
#define DCUFORGE_TO_INTEGER(Integer, prefix, function)               \
  DCUFORGE_ROUNDED(Integer, prefix##function##f, float, function##f) \
  DCUFORGE_ROUNDED(Integer, prefix##function, float, function##f)    \
  DCUFORGE_ROUNDED(Integer, prefix##function, double, function)
DCUFORGE_TO_INTEGER(long, l, rint)
DCUFORGE_TO_INTEGER(long, l, round)
DCUFORGE_TO_INTEGER(long long, ll, rint)
DCUFORGE_TO_INTEGER(long long, ll, round)

namespace std {
using ::ilogb;
using ::llrint;
using ::llround;
using ::lrint;
using ::lround;
using ::round;
using ::roundf;
}  // namespace std

// Without these a float would be computed, and returned, as a double.
#define DCUFORGE_FOR_FLOAT(name)                                  \
  template <class Float>                                          \
  DCUFORGE_DEVICE dcuforge::layer::IfFloat<Float> name(Float x) { \
    return name##f(x);                                            \
  }
#define DCUFORGE_WITH_ORDER(name)                                            \
  template <class Float>                                                     \
  DCUFORGE_DEVICE dcuforge::layer::IfFloat<Float> name(int order, Float x) { \
    return name##f(order, x);                                                \
  }
#define DCUFORGE_WITH_COSINE(name)                                                 \
  template <class Float>                                                           \
  DCUFORGE_DEVICE dcuforge::layer::IfFloat<Float, void> name(float x, Float* sine, \
                                                             Float* cosine) {      \
    name##f(x, sine, cosine);                                                      \
  }
DCUFORGE_FOR_FLOAT(rsqrt)
DCUFORGE_FOR_FLOAT(rcbrt)
DCUFORGE_FOR_FLOAT(exp10)
DCUFORGE_FOR_FLOAT(sinpi)
DCUFORGE_FOR_FLOAT(cospi)
DCUFORGE_FOR_FLOAT(erfinv)
DCUFORGE_FOR_FLOAT(erfcinv)
DCUFORGE_FOR_FLOAT(erfcx)
DCUFORGE_FOR_FLOAT(normcdf)
DCUFORGE_FOR_FLOAT(normcdfinv)
DCUFORGE_FOR_FLOAT(j0)
DCUFORGE_FOR_FLOAT(j1)
DCUFORGE_FOR_FLOAT(y0)
DCUFORGE_FOR_FLOAT(y1)
DCUFORGE_FOR_FLOAT(cyl_bessel_i0)
DCUFORGE_FOR_FLOAT(cyl_bessel_i1)
DCUFORGE_WITH_ORDER(jn)
DCUFORGE_WITH_ORDER(yn)
DCUFORGE_WITH_COSINE(sincos)
DCUFORGE_WITH_COSINE(sincospi)

#undef DCUFORGE_WITH_COSINE
#undef DCUFORGE_WITH_ORDER
#undef DCUFORGE_FOR_FLOAT
#undef DCUFORGE_TO_INTEGER
#undef DCUFORGE_ROUNDED
#undef DCUFORGE_OF_TYPE
#undef DCUFORGE_MENDED
