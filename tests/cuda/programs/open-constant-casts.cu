// Casts of constants that the integer cannot hold.
#include "case.h"

__global__ void kernel(const unsigned* in, unsigned* out) {
  OUT(0) = int(1e20f);
  OUT(1) = unsigned(-1.f);
  OUT(2) = int(-1e20);
  float a = 3e10f, b = -5;
  OUT(3) = int(a);
  OUT(4) = unsigned(b);
  OUT(5) = (unsigned char)(300.f);
  OUT(6) = int(1 / 0.f);
}
