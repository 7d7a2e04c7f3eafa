// Casts to 8 and 16 bits, of numbers that do not fit, infinities and NaN.
#include "case.h"

__global__ void kernel(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x, w = in[t], z = in[t + 128] % 2;
  float x = (int(w) >> t % 32) * 1.5f;
  if (t % 16 < 3) x = __int_as_float((t % 16 ? 0x7f800000 : 0x7fc00000) | z << 31);
  double d = x * 1.1;
  OUT(0) = (signed char)x;
  OUT(1) = (unsigned char)x;
  OUT(2) = short(x);
  OUT(3) = (unsigned short)x;
  OUT(4) = (signed char)d;
  OUT(5) = (unsigned char)d;
  OUT(6) = short(d);
  OUT(7) = (unsigned short)d;
}
