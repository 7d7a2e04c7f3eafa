// A shuffle in one branch pairs with one in the other.
#include "case.h"
__global__ void kernel(const unsigned* in, unsigned* out) {
  unsigned lane{threadIdx.x}, value = in[threadIdx.x];
  if (lane & 1)
    OUT(0) = __shfl_xor_sync(0xffffffff, value * 3, 1) + 1;
  else
    OUT(1) = __shfl_xor_sync(0xffffffff, value / 5, 3) ^ 7;
}
