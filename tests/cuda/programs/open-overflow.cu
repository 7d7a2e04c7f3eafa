// Hashes whose products overflow an int.
#include "case.h"
using L = long long;
using U = unsigned long long;
__global__ void kernel(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x, w = in[t];
  U v = U(w) << 32 | in[t + 256];
  int a = w, b = v, h = a * 73856093 ^ b * 19349663;
  OUT(0) = h % 1000;
  OUT(1) = abs(h) % 77;
  int s = a & 255;
  for (int i = 0; i < 5; i++) s = s * 1103515245 + 12345;
  OUT(2) = s >> 16;
  OUT(3) = s < 0;
  int p = (t + 1) * 73856093;
  OUT(4) = p % 1000;
  OUT(5) = p >> 20;
  OUT(6) = L(p) >> 32;
  OUT(7) = p < 0;
}
