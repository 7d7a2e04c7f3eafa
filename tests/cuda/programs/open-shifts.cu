// Shifts of each width, by counts that are negative or too large. The last is a rotation.
#include "case.h"
using L = long long;
using U = unsigned long long;
__global__ void kernel(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x, w = in[t], z = in[t + 128] % 2;
  U v = U(w) << 32 | in[t + 256];
  auto H = [](U a) { return unsigned(a ^ a >> 32); };
  int n = t - 8 + z;
  U m = n + (U(z) << 32);
  OUT(0) = H(v << n);
  OUT(1) = H(v >> n);
  OUT(2) = H(L(v) >> n);
  OUT(3) = w << n;
  OUT(4) = short(w) >> n;
  OUT(5) = H(v << m);
  OUT(6) = w >> m;
  OUT(7) = w << n | w >> (32 - n);
}
