// Each warp takes a branch of its own, and the barriers lie in the functions that they call.
#include "case.h"
struct Writer {
  __device__ unsigned operator()(unsigned* cells, unsigned x) {
    cells[threadIdx.x] = x;
    __syncthreads();
    return cells[threadIdx.x ^ 32];
  }
};
struct Doubler {
  __device__ unsigned operator()(unsigned* cells, unsigned x) {
    cells[threadIdx.x] = 2 * x;
    __syncthreads();
    return cells[threadIdx.x ^ 32] + 1;
  }
};
template <class Even, class Odd>
__device__ unsigned by_warp(Even even, Odd odd, unsigned* cells, unsigned x) {
  if (threadIdx.x / 32 % 2) return odd(cells, x);
  return even(cells, x);
}
__global__ void kernel(const unsigned* in, unsigned* out) {
  __shared__ unsigned cells[128];
  OUT(0) = by_warp(Writer{}, Doubler{}, cells, in[threadIdx.x]);
}
