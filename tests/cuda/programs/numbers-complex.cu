// cuComplex.h on operands whose results are exact, and the constants of math_constants.h.
#include <cuComplex.h>
#include <math_constants.h>

#include "numbers.h"

__host__ __device__ void compute(unsigned thread, unsigned* slots) {
  const int a = thread % 16 - 7, b = thread / 16 + 1;
  const cuComplex z = make_cuComplex(a, b), w = make_cuFloatComplex(b - 0.5f, 3 * a + 1);
  const cuDoubleComplex u = cuComplexFloatToDouble(z), v = make_cuDoubleComplex(w.x, w.y);
  const auto parts = [](auto value) { return digest_of(value.x + 0, value.y + 0); };
  slots[0] = digest_of(parts(cuCaddf(z, w)), parts(cuCsubf(z, w)), parts(cuCmulf(z, w)),
                       parts(cuCfmaf(z, w, z)), parts(cuConjf(z)), cuCrealf(w), cuCimagf(w));
  slots[1] = digest_of(parts(cuCadd(u, v)), parts(cuCsub(u, v)), parts(cuCmul(u, v)),
                       parts(cuCfma(u, v, u)), parts(cuConj(u)), cuCreal(v), cuCimag(v),
                       parts(cuComplexDoubleToFloat(v)));
  const float huge = float_from((thread + 90) << 23);
  slots[2] = digest_of(parts(cuCdivf(z, make_cuComplex(huge, -huge))),
                       parts(cuCdiv(u, make_cuDoubleComplex(0, huge))));
  slots[3] = digest_of(
      cuCabsf(make_cuComplex(3 * huge, -4 * huge)), cuCabs(make_cuDoubleComplex(0, a)),
      cuCabsf(make_cuComplex(INFINITY, -INFINITY)), alignof(cuComplex), alignof(cuDoubleComplex));
}

#define WITH_REST(name) CUDART_##name, CUDART_##name##_HI, CUDART_##name##_LO

__global__ void kernel(const unsigned*, unsigned* out) {
  compute(threadIdx.x, &OUT(0));
  const float floats[] = {CUDART_INF_F,
                          CUDART_NAN_F,
                          CUDART_MIN_DENORM_F,
                          CUDART_MAX_NORMAL_F,
                          CUDART_NEG_ZERO_F,
                          CUDART_ZERO_F,
                          CUDART_ONE_F,
                          CUDART_SQRT_HALF_F,
                          CUDART_SQRT_HALF_HI_F,
                          CUDART_SQRT_HALF_LO_F,
                          CUDART_SQRT_TWO_F,
                          CUDART_THIRD_F,
                          CUDART_PIO4_F,
                          CUDART_PIO2_F,
                          CUDART_3PIO4_F,
                          CUDART_2_OVER_PI_F,
                          CUDART_SQRT_2_OVER_PI_F,
                          CUDART_PI_F,
                          CUDART_L2E_F,
                          CUDART_L2T_F,
                          CUDART_LG2_F,
                          CUDART_LGE_F,
                          CUDART_LN2_F,
                          CUDART_LNT_F,
                          CUDART_LNPI_F,
                          CUDART_TWO_TO_M126_F,
                          CUDART_TWO_TO_126_F,
                          CUDART_NORM_HUGE_F,
                          CUDART_TWO_TO_23_F,
                          CUDART_TWO_TO_32_F,
                          CUDART_TRIG_PLOSS_F};
  const double doubles[] = {
      CUDART_INF,           CUDART_NAN,           CUDART_NEG_ZERO,     CUDART_MIN_DENORM,
      CUDART_SQRT_TWO,      CUDART_THIRD,         CUDART_TWOTHIRD,     CUDART_3PIO4,
      CUDART_2_OVER_PI,     CUDART_SQRT_2OPI,     CUDART_L2T,          CUDART_LNPI,
      WITH_REST(SQRT_HALF), WITH_REST(PIO4),      WITH_REST(PIO2),     WITH_REST(PI),
      WITH_REST(SQRT_2PI),  WITH_REST(SQRT_PIO2), WITH_REST(L2E),      WITH_REST(LG2),
      WITH_REST(LGE),       WITH_REST(LN2),       WITH_REST(LNT),      CUDART_LN2_X_1024,
      CUDART_LN2_X_1025,    CUDART_LN2_X_1075,    CUDART_LG2_X_1024,   CUDART_LG2_X_1075,
      CUDART_TWO_TO_53,     CUDART_TWO_TO_M54,    CUDART_TWO_TO_M1022, CUDART_DBL2INT_CVT};
  OUT(4) = __float_as_uint(floats[threadIdx.x % (sizeof floats / 4)]);
  OUT(5) = __double2hiint(doubles[threadIdx.x % (sizeof doubles / 8)]);
  OUT(6) = __double2loint(doubles[threadIdx.x % (sizeof doubles / 8)]);
}
const bool printed = print_from_host(compute);
