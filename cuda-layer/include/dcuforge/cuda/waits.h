// What barriers, locks and pipelines in memory are made of.
#pragma once
#include <dcuforge/cuda/lanes.h>
#include <dcuforge/cuda/marks.h>

namespace dcuforge::layer {

// Waits for another thread, of any warp or block. `has_happened` is to poll by an atomic.
template <class Test>
DCUFORGE_DEVICE void wait_until(Test has_happened) {
  while (!has_happened()) {
    dcuforge_thread_waits();
    __builtin_amdgcn_s_sleep(1);
  }
}

template <class Tag, class Cell, unsigned Count>
struct BlockCounters {
  __device__ static Cell* cells() {
    __shared__ Cell all[Count];
    return all;
  }
  __device__ static void clear() {
#pragma clang loop unroll(disable)
    for (unsigned at = rank_in_block(); at < Count; at += threads_in_block()) cells()[at] = 0;
    __syncthreads();
  }
};

// Shared memory that is zero when the kernel begins. Each `Tag` has its own.
template <class Tag, class Cell, unsigned Count = 1>
DCUFORGE_DEVICE Cell* block_counters() {
  dcuforge_call_at_entry(BlockCounters<Tag, Cell, Count>::clear);
  return BlockCounters<Tag, Cell, Count>::cells();
}

struct EndedThreads {
  __device__ static unsigned* count() { return block_counters<EndedThreads, unsigned>(); }
  __device__ static void add_one() { __atomic_fetch_add(count(), 1, __ATOMIC_RELEASE); }
};

// Of this block.
DCUFORGE_DEVICE unsigned ended_threads() {
  dcuforge_call_at_exit(EndedThreads::add_one);
  return __atomic_load_n(EndedThreads::count(), __ATOMIC_ACQUIRE);
}

}  // namespace dcuforge::layer
