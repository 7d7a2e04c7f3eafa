// Halves, bfloat16, 8-bit floats and complex numbers in a host file. The status counts the faults.
#include <cuComplex.h>
#include <cuda_fp8.h>
#include <math_constants.h>

int main() {
  const half one_and_a_half = 1.5f, two = 2;
  half2 pair{one_and_a_half, two};
  pair += pair;
  const nv_bfloat16 bfloat(one_and_a_half);
  int faults = float(pair.y) != 4;
  faults += __half_as_ushort(one_and_a_half) != 0x3e00;
  faults += __half_as_ushort(__float2half_ru(1.0001f)) != 0x3c01;
  faults += __bfloat16_as_ushort(bfloat * bfloat) != 0x4010;
  faults += __nv_fp8_e4m3(CUDART_INF_F).__x != 0x7e;
  faults += cuCabsf(make_cuComplex(3, 4)) != 5;
  return faults;
}
