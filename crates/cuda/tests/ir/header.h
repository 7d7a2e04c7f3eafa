// As much of CUDA as the tests of the IR stage need.
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define DEVICE __device__ inline
#define THREAD __builtin_amdgcn_workitem_id_x()
#define ROW __builtin_amdgcn_workitem_id_y()
#define WIDTH __builtin_amdgcn_workgroup_size_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()

#include <dcuforge/cuda/scheduler.h>

__device__ int refused() __attribute__((error("cannot keep CUDA's meaning: no \"such\" unit")));
DEVICE int calls_refused() { return refused(); }
DEVICE unsigned library_shift(unsigned value, int count) { return value << count; }
DEVICE long library_cast(float value) { return value; }
DEVICE void library_assembly() { asm volatile("s_nop 0"); }
DEVICE void multiply() { dcuforge_uses_matrices(); }

DEVICE int atomicCAS(int* at, int old, int value) {
  __atomic_compare_exchange_n(at, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return old;
}
DEVICE int atomicExch(int* at, int value) {
  return __atomic_exchange_n(at, value, __ATOMIC_RELAXED);
}
DEVICE int atomicAdd(int* at, int value) { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
DEVICE int load(int* at) { return __atomic_load_n(at, __ATOMIC_ACQUIRE); }
DEVICE void library_wait(int* at) {
  while (!load(at)) continue;
}
DEVICE void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }
DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
DEVICE void wait_for(int* at) {
  while (!load(at)) dcuforge_thread_waits();
}
DEVICE void __syncwarp(unsigned mask = ~0u) {
  dcuforge_lanes_meet(7, mask);
  __builtin_amdgcn_wave_barrier();
}
DEVICE int __shfl_sync(unsigned mask, int value, int lane) {
  return dcuforge_lanes_exchange(3, mask, value, lane << 2,
                                 __builtin_amdgcn_ds_bpermute(lane << 2, value));
}
DEVICE unsigned __ballot_sync(unsigned mask, bool holds) {
  return dcuforge_lanes_exchange(4, mask, holds, 1, dcuforge::layer::ballot(holds)) & mask;
}
DEVICE void library_branch(int* at) {
  if (THREAD & 1) {
    at[0] = __shfl_sync(~0u, 1, 0);
  } else {
    at[1] = __shfl_sync(~0u, 2, 0);
  }
}
