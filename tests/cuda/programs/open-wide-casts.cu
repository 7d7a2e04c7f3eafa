// Casts from or to 64 bits, of numbers that do not fit, infinities and NaN.
#include "case.h"
using L = long long;
using U = unsigned long long;
__global__ void kernel(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x, w = in[t], z = in[t + 128] % 2;
  float x = (int(w) >> t % 32) * 1.5f;
  if (t % 16 < 3) x = __int_as_float((t % 16 ? 0x7f800000 : 0x7fc00000) | z << 31);
  double d = x * 77.7, e = d * d * x;
  OUT(0) = int(d);
  OUT(1) = unsigned(d);
  OUT(2) = L(e);
  OUT(3) = L(e) >> 32;
  OUT(4) = U(e);
  OUT(5) = U(e) >> 32;
  OUT(6) = L(float(e)) >> 32;
  OUT(7) = U(float(e)) >> 32;
}
