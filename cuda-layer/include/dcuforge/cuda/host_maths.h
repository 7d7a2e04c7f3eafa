// The mathematical functions that nvcc adds to the C library's in host code.
// They are templates, so they give way to a newer library's, and to a program's own.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::host_maths {

// It has 11 bits more than a double, which absorb the errors of each step.
using Long = long double;
constexpr Long pi = 3.14159265358979323846264338327950288L;
constexpr Long root_of_pi = 1.77245385090551602729816748334114518L;
constexpr Long root_of_two = 1.41421356237309504880168872420969808L;
constexpr int newton_steps = 8;

inline Long rsqrt(Long x) { return 1 / __builtin_sqrtl(x); }
inline Long rcbrt(Long x) { return 1 / __builtin_cbrtl(x); }

inline Long sinpi(Long x) {
  Long turn = __builtin_remainderl(x, 2);
  if (__builtin_fabsl(turn) > 0.5L) turn = __builtin_copysignl(1, turn) - turn;
  return turn == 0 ? __builtin_copysignl(0, x) : __builtin_sinl(pi * turn);
}
inline Long cospi(Long x) { return sinpi(0.5L - __builtin_fabsl(__builtin_remainderl(x, 2))); }

inline Long erfcx(Long x) {
  if (x < 50) return __builtin_expl(x * x) * __builtin_erfcl(x);
  const Long term = 1 / (2 * x * x);
  return (1 - term * (1 - 3 * term * (1 - 5 * term * (1 - 7 * term * (1 - 9 * term))))) /
         (x * root_of_pi);
}

// For a value up to a half. The logarithm of erfc is nearly a parabola, so the steps converge fast.
inline Long tail_of_erfcinv(Long value) {
  const Long target = __builtin_logl(value);
  Long x = __builtin_sqrtl(-target);
  for (int step = 0; step < newton_steps && value != 0; ++step)
    x += (__builtin_logl(__builtin_erfcl(x)) - target) * erfcx(x) * root_of_pi / 2;
  return x;
}

inline Long erfinv(Long value) {
  const Long size = __builtin_fabsl(value);
  if (size > 0.5L) return __builtin_copysignl(tail_of_erfcinv(1 - size), value);
  Long x = 0;
  for (int step = 0; step < newton_steps; ++step)
    x += (size - __builtin_erfl(x)) * __builtin_expl(x * x) * root_of_pi / 2;
  return __builtin_copysignl(x, value);
}

inline Long erfcinv(Long value) {
  return value < 0.5L ? tail_of_erfcinv(value) : erfinv(1 - value);
}
inline Long normcdf(Long x) { return __builtin_erfcl(-x / root_of_two) / 2; }
inline Long normcdfinv(Long value) { return 0 - root_of_two * erfcinv(2 * value); }

template <class Number>
using Result = layer::If<std::is_arithmetic<Number>::value,
                         std::conditional_t<std::is_same<Number, float>::value, float, double>>;

}  // namespace dcuforge::host_maths

#define DCUFORGE_ON_HOST(name)                                 \
  template <class Number>                                      \
  inline dcuforge::host_maths::Result<Number> name(Number x) { \
    return dcuforge::host_maths::name(x);                      \
  }                                                            \
  template <class = void>                                      \
  inline float name##f(float x) {                              \
    return dcuforge::host_maths::name(x);                      \
  }
DCUFORGE_ON_HOST(rsqrt)
DCUFORGE_ON_HOST(rcbrt)
DCUFORGE_ON_HOST(sinpi)
DCUFORGE_ON_HOST(cospi)
DCUFORGE_ON_HOST(erfinv)
DCUFORGE_ON_HOST(erfcinv)
DCUFORGE_ON_HOST(erfcx)
DCUFORGE_ON_HOST(normcdf)
DCUFORGE_ON_HOST(normcdfinv)
#undef DCUFORGE_ON_HOST

template <class Float>
inline void sincospi(dcuforge::host_maths::Result<Float> x, Float* sine, Float* cosine) {
  *sine = dcuforge::host_maths::sinpi(x), *cosine = dcuforge::host_maths::cospi(x);
}
template <class = void>
inline void sincospif(float x, float* sine, float* cosine) {
  sincospi(x, sine, cosine);
}
template <class = void>
inline void sincos(float x, float* sine, float* cosine) {
  *sine = __builtin_sinf(x), *cosine = __builtin_cosf(x);
}
