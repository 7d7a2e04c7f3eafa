// A barrier for some of a block's warps. The GPU's own is for all of them.
#pragma once
#include <dcuforge/cuda/collectives.h>
#include <dcuforge/cuda/update.h>
#include <dcuforge/cuda/waits.h>

namespace dcuforge::layer {

DCUFORGE_DEVICE unsigned warps_in_block() { return (threads_in_block() + 31) / 32; }

class WarpBarrier {
 public:
  using Cell = unsigned long long;
  // In place of a count of warps: for all threads that have not returned.
  static constexpr unsigned for_all = 0;

  // The cell begins as zero.
  __device__ WarpBarrier(Cell* cell, unsigned warps) : cell(cell), warps(warps) {}

  // A warp arrives once all its live lanes have come. Gives the phase to wait for.
  __device__ unsigned arrive(unsigned ayes = 0) const {
    const unsigned members = voted(all_lanes, true), leader = __builtin_ctz(members);
    order_lanes();
    const auto with_this_warp = [&](Cell bits) {
      State state = bit_cast<State>(bits);
      state.warps += 1, state.ayes += ayes;
      if (warps == for_all) state.threads += __builtin_popcount(members);
      const unsigned wanted = warps == for_all ? warps_in_block() : warps;
      return bits_of(state.warps == wanted ? completed(state) : state);
    };
    const Cell before = lane() == leader ? update(cell, with_this_warp, __ATOMIC_ACQ_REL) : 0;
    const unsigned phase = bit_cast<State>(before).phase;
    return exchanged(Collective::idx, all_lanes, phase, in_own_warp(leader));
  }

  __device__ void sync() const { wait(arrive()); }

  // In how many of the threads it holds.
  __device__ unsigned count(bool holds) const {
    wait(arrive(__builtin_popcount(voted(all_lanes, holds))));
    const unsigned total = state().last_ayes;
    // Other warps may use the barrier as soon as one of these has left.
    sync();
    return total;
  }

 private:
  struct State {
    // Many phases may pass while a warp waits, so a parity would not do.
    Cell phase : 23;
    Cell warps : 8;
    // Only those that wait for all.
    Cell threads : 11;
    Cell ayes : 11;
    Cell last_ayes : 11;
  };

  __device__ static State completed(State state) {
    State next = {};
    next.phase = state.phase + 1, next.last_ayes = state.ayes;
    return next;
  }

  __device__ State state() const {
    return bit_cast<State>(__atomic_load_n(cell, __ATOMIC_ACQUIRE));
  }

  __device__ void wait(unsigned phase) const {
    wait_until([&] {
      const State seen = state();
      if (seen.phase != phase) return true;
      if (warps == for_all) complete_if_others_ended(seen);
      return false;
    });
  }

  __device__ void complete_if_others_ended(State seen) const {
    if (seen.threads + ended_threads() != threads_in_block()) return;
    Cell expected = bits_of(seen);
    __atomic_compare_exchange_n(cell, &expected, bits_of(completed(seen)), false, __ATOMIC_ACQ_REL,
                                __ATOMIC_RELAXED);
  }

  Cell* cell;
  unsigned warps;
};

}  // namespace dcuforge::layer
