#include "case.h"
template <class T>
__device__ __forceinline__ T scan(T v) {
  const int lane = threadIdx.x & (warpSize - 1);
#pragma unroll
  for (int d = 1; d < warpSize; d <<= 1) {
    T up = __shfl_up_sync(~0u, v, d);
    if (lane >= d) v += up;
  }
  return v;
}
__global__ void kernel(const unsigned* in, unsigned* out) {
  __shared__ unsigned totals[32];
  unsigned v = scan(in[threadIdx.x] & 0xffff);
  if (threadIdx.x % 32 == 31) totals[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x < 32) {
    unsigned t = threadIdx.x < blockDim.x / warpSize ? totals[threadIdx.x] : 0;
    t = scan(t);
    totals[threadIdx.x] = t;
  }
  __syncthreads();
  OUT(0) = v + (threadIdx.x >= 32 ? totals[threadIdx.x / 32 - 1] : 0);
  OUT(1) = scan<unsigned long long>(in[threadIdx.x]) >> 8;
  OUT(2) = scan<double>(in[threadIdx.x] & 255);
  unsigned mask = __ballot_sync(~0u, threadIdx.x % 32 < 20);
  if (threadIdx.x % 32 < 20) OUT(3) = __shfl_sync(mask, in[threadIdx.x], 19);
  OUT(4) = __shfl_sync(~0u, in[threadIdx.x], -1, 8);
  if (in[threadIdx.x] & 1) {
    unsigned active = __activemask();
    OUT(5) = __popc(active & ((1u << threadIdx.x % 32) - 1));
  }
}
