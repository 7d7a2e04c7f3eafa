// The barriers of a block that count its threads. HIP's own count on whole wavefronts, and on the
// first one not to have returned.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/lanes.h>

DCUFORGE_WINS DCUFORGE_DEVICE int __syncthreads_count(int holds) {
  __shared__ int total;
  // The last call's total may still be read.
  __syncthreads();
  total = 0;
  __syncthreads();
  const unsigned long long holding = dcuforge::layer::wave_ballot(holds);
  if (holds && __builtin_ctzll(holding) == dcuforge::layer::wave_lane())
    __atomic_fetch_add(&total, __builtin_popcountll(holding), __ATOMIC_RELAXED);
  __syncthreads();
  return total;
}
DCUFORGE_WINS DCUFORGE_DEVICE int __syncthreads_or(int holds) {
  return __syncthreads_count(holds) != 0;
}
DCUFORGE_WINS DCUFORGE_DEVICE int __syncthreads_and(int holds) {
  return __syncthreads_count(!holds) == 0;
}
