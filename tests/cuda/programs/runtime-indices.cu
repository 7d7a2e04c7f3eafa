// A copy of a built-in variable is a value of its own: it can be changed, and another thread can
// read it.
#include "case.h"

template <class Index>
__device__ unsigned sum_of(const Index& index) {
  return index.x + index.y + index.z;
}

template <class Index>
__device__ unsigned doubled(Index index) {
  index.x *= 2;
  return sum_of(index);
}

__global__ void kernel(const unsigned*, unsigned* out) {
  auto index = threadIdx;
  __shared__ decltype(index) indices[128];
  index.x += 100, index.y++;
  indices[threadIdx.x] = index;
  __syncthreads();
  const auto other = indices[127 - threadIdx.x];
  auto [width, height, depth] = blockDim;
  const auto& [x, y, z] = threadIdx;
  OUT(0) = other.x, OUT(1) = sum_of(other), OUT(2) = doubled(threadIdx), OUT(3) = sum_of(gridDim);
  OUT(4) = width + height + depth, OUT(5) = x + y + z, OUT(6) = sizeof threadIdx;
  index = threadIdx;
  OUT(7) = sum_of(uint3(index));
}
