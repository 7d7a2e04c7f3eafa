// CUDA's intrinsics for floats and doubles that name a rounding mode.
// HIP lacks most, lets the compiler fuse the rest, and leaves a conversion out of range undefined.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/arithmetic.h>

#define DCUFORGE_INTRINSIC(Result, name, parameters, ...) \
  DCUFORGE_WINS DCUFORGE_DEVICE Result name parameters { return dcuforge::layer::__VA_ARGS__; }

#define DCUFORGE_ARITHMETIC(Float, prefix, fma, suffix, mode)                              \
  DCUFORGE_INTRINSIC(Float, prefix##add##suffix, (Float x, Float y), sum(x, y, mode))      \
  DCUFORGE_INTRINSIC(Float, prefix##sub##suffix, (Float x, Float y), sum(x, -y, mode))     \
  DCUFORGE_INTRINSIC(Float, prefix##mul##suffix, (Float x, Float y), product(x, y, mode))  \
  DCUFORGE_INTRINSIC(Float, prefix##div##suffix, (Float x, Float y), quotient(x, y, mode)) \
  DCUFORGE_INTRINSIC(Float, prefix##rcp##suffix, (Float x), quotient(Float(1), x, mode))   \
  DCUFORGE_INTRINSIC(Float, prefix##sqrt##suffix, (Float x), square_root(x, mode))         \
  DCUFORGE_INTRINSIC(Float, fma##suffix, (Float x, Float y, Float z), multiply_add(x, y, z, mode))

#define DCUFORGE_CONVERSION(To, name, From, mode) \
  DCUFORGE_INTRINSIC(To, name, (From x), converted<To>(x, mode))

#define DCUFORGE_WITH_INTEGER(Integer, name, suffix, mode)            \
  DCUFORGE_CONVERSION(Integer, __float2##name##suffix, float, mode)   \
  DCUFORGE_CONVERSION(Integer, __double2##name##suffix, double, mode) \
  DCUFORGE_CONVERSION(float, __##name##2float##suffix, Integer, mode)

#define DCUFORGE_IN_MODE(suffix, mode)                                        \
  DCUFORGE_ARITHMETIC(float, __f, __fmaf, suffix, mode)                       \
  DCUFORGE_ARITHMETIC(double, __d, __fma, suffix, mode)                       \
  DCUFORGE_INTRINSIC(float, __fmaf_ieee##suffix, (float x, float y, float z), \
                     multiply_add(x, y, z, mode))                             \
  DCUFORGE_CONVERSION(float, __double2float##suffix, double, mode)            \
  DCUFORGE_CONVERSION(double, __ll2double##suffix, long long, mode)           \
  DCUFORGE_CONVERSION(double, __ull2double##suffix, unsigned long long, mode) \
  DCUFORGE_WITH_INTEGER(int, int, suffix, mode)                               \
  DCUFORGE_WITH_INTEGER(unsigned, uint, suffix, mode)                         \
  DCUFORGE_WITH_INTEGER(long long, ll, suffix, mode)                          \
  DCUFORGE_WITH_INTEGER(unsigned long long, ull, suffix, mode)

DCUFORGE_IN_MODE(_rn, dcuforge::layer::rn)
DCUFORGE_IN_MODE(_rz, dcuforge::layer::rz)
DCUFORGE_IN_MODE(_rd, dcuforge::layer::rd)
DCUFORGE_IN_MODE(_ru, dcuforge::layer::ru)
DCUFORGE_INTRINSIC(float, __saturatef, (float x), saturated(x))
#undef DCUFORGE_IN_MODE
#undef DCUFORGE_WITH_INTEGER
#undef DCUFORGE_CONVERSION
#undef DCUFORGE_ARITHMETIC
#undef DCUFORGE_INTRINSIC

DCUFORGE_WINS DCUFORGE_DEVICE float __frsqrt_rn(float x) { return float(1 / __ocml_sqrt_f64(x)); }
