#include "case.h"
__device__ int aggregated(int* counter) {
  unsigned peers = __match_any_sync(__activemask(), (unsigned long long)counter);
  int leader = __ffs(peers) - 1, lane = threadIdx.x % warpSize, base;
  if (lane == leader) base = atomicAdd(counter, __popc(peers));
  return __shfl_sync(peers, base, leader) + __popc(peers & ((1 << lane) - 1));
}
__device__ void fold(volatile unsigned* s, int t) {
  s[t] += s[t + 32];
  __syncwarp();
  for (int d = 16; d; d /= 2) {
    unsigned v = s[t] + s[t + d];
    __syncwarp();
    s[t] = v;
    __syncwarp();
  }
}
__global__ void kernel(const unsigned* in, unsigned* out) {
  __shared__ int counters[4][8];
  __shared__ unsigned s[128];
  if (threadIdx.x < 32) counters[threadIdx.x / 8][threadIdx.x % 8] = 0;
  s[threadIdx.x] = in[threadIdx.x] >> 12;
  __syncthreads();
  OUT(0) = aggregated(&counters[threadIdx.x / 32][in[threadIdx.x] % 5]);
  int same;
  OUT(1) = __match_all_sync(0xffffffff, threadIdx.x / 48, &same);
  OUT(2) = same;
  OUT(3) = __reduce_max_sync(0xffffffff, int(in[threadIdx.x]));
  OUT(4) = __reduce_add_sync(threadIdx.x & 16 ? 0xffff0000 : 0xffff, in[threadIdx.x]);
  if (threadIdx.x < 32) fold(s, threadIdx.x);
  __syncthreads();
  OUT(5) = s[0];
  OUT(6) = __syncthreads_count(in[threadIdx.x] & 2);
  unsigned rounds = 0, v = in[threadIdx.x] & 0xfff;
  while (__any_sync(0xffffffff, v > 1 + threadIdx.x / 32 * 300)) v /= 2, ++rounds;
  OUT(7) = rounds;
}
