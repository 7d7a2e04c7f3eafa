// What nvcc lets pass and C++ does not: reading one type as another, a missing return,
// and a variable that is not set.
#include "case.h"
#include <cooperative_groups.h>

__device__ __noinline__ unsigned punned(unsigned* words, float* floats) {
  *words = 1;
  *floats = 2.0f;
  return *words;
}

__device__ int returns_nothing(unsigned* place) { *place = 7; }

template <class Value>
__device__ Value from_first(Value value) {
  return __shfl_sync(0xffffffff, value, 0);
}

__global__ void kernel(const unsigned* in, unsigned* out) {
  OUT(0) = punned(&OUT(1), reinterpret_cast<float*>(out + threadIdx.x * 8 + (in[0] != 1)));
  returns_nothing(&OUT(2));
  __shared__ unsigned counts[4];
  counts[threadIdx.x / 32] = 5;
  __syncthreads();
  unsigned first, second;
  if (threadIdx.x % 32 == 0) first = atomicAdd(counts + threadIdx.x / 32, in[threadIdx.x]);
  OUT(3) = from_first(first) + threadIdx.x % 32;
  const auto active = cooperative_groups::coalesced_threads();
  if (active.thread_rank() == 0) second = atomicAdd(counts + threadIdx.x / 32, active.size());
  OUT(4) = active.shfl(second, 0) + active.thread_rank();
}
