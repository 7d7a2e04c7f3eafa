// Each line that ends in `stops:` must stop the build with those words, and no other line may.
#include <cooperative_groups.h>

__global__ void spin_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {  // stops: waits here for another
  }
  *total += 1;
  atomicExch(lock, 0);
}

__global__ void one_warp_waits_for_the_other(int* out) {
  __shared__ volatile int flag;
  if (threadIdx.x < 32) {
    while (!flag) continue;  // stops: waits here for another
  } else {
    flag = 1;
  }
  *out = 1;
}

__global__ void mask_from_two_branches(int* out) {
  if (threadIdx.x % 32 < 16) {  // stops: a warp's lanes are to meet at line 25
    *out = __shfl_xor_sync(0xffffffff, 1, 16);
  } else {
    *out = __shfl_xor_sync(0xffffffff, 2, 16);
  }
}

__global__ void barrier_in_two_branches(int* out) {
  const int warp = threadIdx.x / warpSize;
  if (warp == 0) {  // stops: a block's threads are to meet
    *out = 1;
    __syncthreads();
  } else {
    __syncthreads();
  }
}
