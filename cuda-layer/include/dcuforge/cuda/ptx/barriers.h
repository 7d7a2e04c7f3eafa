// A block's 16 named barriers, and those in memory.
#pragma once
#include <dcuforge/cuda/barriers.h>
#include <dcuforge/cuda/phases.h>
#include <dcuforge/cuda/ptx/registers.h>
#include <dcuforge/cuda/warp_barrier.h>

namespace dcuforge::ptx {

// The GPU's own. It cannot be split, so an arrival waits too.
struct BlockBarrier {
  __device__ void sync() const { __syncthreads(); }
  __device__ void arrive() const { sync(); }
  __device__ unsigned count(bool holds) const { return __syncthreads_count(holds); }
};

// A warp completes it by itself.
struct LaneBarrier {
  __device__ void sync() const { sync_lanes(all_lanes); }
  __device__ void arrive() const { sync(); }
  __device__ unsigned count(bool holds) const {
    sync();
    return __builtin_popcount(voted(all_lanes, holds));
  }
};

class NamedBarrier {
  static constexpr unsigned ids = 16;
  unsigned id, warps;

  template <class Use>
  __device__ auto with_kind(Use use) const {
    if (warps == 1) return use(LaneBarrier());
    // This one pairs with __syncthreads.
    if (id == 0 && (warps == WarpBarrier::for_all || warps == warps_in_block()))
      return use(BlockBarrier());
    return use(WarpBarrier(block_counters<NamedBarrier, WarpBarrier::Cell, ids>() + id, warps));
  }

 public:
  // With no count of threads, it is for all that have not returned.
  __device__ explicit NamedBarrier(unsigned id, unsigned threads = WarpBarrier::for_all)
      : id(id % ids), warps((threads + 31) / 32) {}

  __device__ void sync() const {
    with_kind([](auto barrier) { barrier.sync(); });
  }
  __device__ void arrive() const {
    with_kind([](auto barrier) { barrier.arrive(); });
  }
  __device__ unsigned count(bool holds) const {
    return with_kind([=](auto barrier) { return barrier.count(holds); });
  }
};

DCUFORGE_DEVICE void init_mbarrier(void* barrier, unsigned count) {
  __atomic_store_n(static_cast<Mbarrier::State*>(barrier), Mbarrier::initial(count),
                   __ATOMIC_RELAXED);
}

// The thread's copies have ended, so the barrier has nothing to wait for.
DCUFORGE_DEVICE void publish_copies() { __threadfence_block(); }

}  // namespace dcuforge::ptx

DCUFORGE_WINS DCUFORGE_DEVICE void __barrier_sync(unsigned id) {
  dcuforge::ptx::NamedBarrier(id).sync();
}
DCUFORGE_WINS DCUFORGE_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
  dcuforge::ptx::NamedBarrier(id, threads).sync();
}
