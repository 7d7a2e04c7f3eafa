// CUDA's complex numbers, for C and C++.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_
#pragma GCC system_header
#include <math.h>
#include <vector_types.h>

typedef float2 cuFloatComplex;
typedef float2 cuComplex;
typedef double2 cuDoubleComplex;

#define DCUFORGE_INLINE static __inline__ __host__ __device__

// `f` ends the names for floats. The quotient and the magnitude scale their operands,
// so that no square overflows.
#define DCUFORGE_COMPLEX(Complex, Real, f)                                               \
  DCUFORGE_INLINE Complex make_##Complex(Real real, Real imaginary) {                    \
    Complex made = {real, imaginary};                                                    \
    return made;                                                                         \
  }                                                                                      \
  DCUFORGE_INLINE Real cuCreal##f(Complex z) { return z.x; }                             \
  DCUFORGE_INLINE Real cuCimag##f(Complex z) { return z.y; }                             \
  DCUFORGE_INLINE Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }     \
  DCUFORGE_INLINE Complex cuCadd##f(Complex z, Complex w) {                              \
    return make_##Complex(z.x + w.x, z.y + w.y);                                         \
  }                                                                                      \
  DCUFORGE_INLINE Complex cuCsub##f(Complex z, Complex w) {                              \
    return make_##Complex(z.x - w.x, z.y - w.y);                                         \
  }                                                                                      \
  DCUFORGE_INLINE Complex cuCmul##f(Complex z, Complex w) {                              \
    return make_##Complex(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x);                 \
  }                                                                                      \
  DCUFORGE_INLINE Complex cuCfma##f(Complex z, Complex w, Complex addend) {              \
    const Real real = z.x * w.x + addend.x, imaginary = z.x * w.y + addend.y;            \
    return make_##Complex(real - z.y * w.y, z.y * w.x + imaginary);                      \
  }                                                                                      \
  DCUFORGE_INLINE Complex cuCdiv##f(Complex z, Complex w) {                              \
    const Real scale = 1 / (fabs##f(w.x) + fabs##f(w.y));                                \
    const Complex top = {z.x * scale, z.y * scale}, bottom = {w.x * scale, w.y * scale}; \
    const Real inverse = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);                \
    return make_##Complex((top.x * bottom.x + top.y * bottom.y) * inverse,               \
                          (top.y * bottom.x - top.x * bottom.y) * inverse);              \
  }                                                                                      \
  DCUFORGE_INLINE Real cuCabs##f(Complex z) {                                            \
    const Real real = fabs##f(z.x), imaginary = fabs##f(z.y);                            \
    const Real large = real > imaginary ? real : imaginary;                              \
    const Real small = real > imaginary ? imaginary : real;                              \
    if (large == 0 || __builtin_isinf(large)) return large + small;                      \
    return large * sqrt##f(1 + (small / large) * (small / large));                       \
  }
DCUFORGE_COMPLEX(cuFloatComplex, float, f)
DCUFORGE_COMPLEX(cuDoubleComplex, double, )
#undef DCUFORGE_COMPLEX

DCUFORGE_INLINE cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
DCUFORGE_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
DCUFORGE_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
#undef DCUFORGE_INLINE

#endif
