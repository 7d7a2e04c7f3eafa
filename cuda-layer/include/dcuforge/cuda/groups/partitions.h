// Sets of a warp's lanes, and the ways to split a group.
#pragma once
#include <dcuforge/cuda/collectives.h>
#include <dcuforge/cuda/groups/tiles.h>
#include <dcuforge/cuda/integers.h>

namespace cooperative_groups {

class coalesced_group : public details::Part {
 public:
  __device__ explicit coalesced_group(unsigned mask, unsigned index = 0, unsigned parts = 1)
      : Part(index, parts), mask(mask) {}

  __device__ unsigned size() const { return __builtin_popcount(mask); }
  __device__ unsigned num_threads() const { return size(); }
  __device__ unsigned thread_rank() const {
    return __builtin_popcount(mask & dcuforge::layer::lanes_below());
  }
  __device__ void sync() const { dcuforge::layer::sync_lanes(mask); }
  __device__ unsigned lanes() const { return mask; }
  __device__ operator thread_group() const {
    return {thread_group::Span::lanes, size(), thread_rank(), mask};
  }

  template <class Value>
  __device__ dcuforge::layer::Plain<Value> shfl(Value value, unsigned rank) const {
    return of_lane<dcuforge::layer::Plain<Value>>(
        value, dcuforge::layer::nth_set_bit(mask, 0, rank % 32 + 1) % 32);
  }
  template <class Value>
  __device__ dcuforge::layer::Plain<Value> shfl_up(Value value, int distance) const {
    return from_member<dcuforge::layer::Plain<Value>>(value, -distance - 1);
  }
  template <class Value>
  __device__ dcuforge::layer::Plain<Value> shfl_down(Value value, unsigned distance) const {
    return from_member<dcuforge::layer::Plain<Value>>(value, distance + 1);
  }

  __device__ int any(int holds) const { return dcuforge::layer::voted(mask, holds) != 0; }
  __device__ int all(int holds) const { return !any(!holds); }
  __device__ unsigned ballot(int holds) const {
    return by_rank(dcuforge::layer::voted(mask, holds));
  }
  template <class Value>
  __device__ unsigned match_any(Value value) const {
    return by_rank(dcuforge::layer::lanes_matching<dcuforge::layer::Plain<Value>>(mask, value));
  }
  template <class Value>
  __device__ unsigned match_all(Value value, int& all_match) const {
    all_match = dcuforge::layer::all_matching<dcuforge::layer::Plain<Value>>(mask, value) != 0;
    return all_match ? by_rank(mask) : 0;
  }

  template <class Value>
  __device__ Value of_lane(Value value, unsigned lane) const {
    return dcuforge::layer::exchanged(details::Collective::idx, mask, value,
                                      dcuforge::layer::in_own_warp(lane));
  }

 private:
  // `offset` counts this lane as the first. Past the group's end a lane keeps its own value.
  template <class Value>
  __device__ Value from_member(Value value, int offset) const {
    const unsigned source = dcuforge::layer::nth_set_bit(mask, dcuforge::layer::lane(), offset);
    return of_lane(value, source < 32 ? source : dcuforge::layer::lane());
  }

  __device__ unsigned by_rank(unsigned by_lane) const {
    unsigned packed = 0, bit = 1;
    for (unsigned rest = mask; rest; rest &= rest - 1, bit *= 2)
      packed |= by_lane & rest & -rest ? bit : 0;
    return packed;
  }

  unsigned mask;
};

DCUFORGE_DEVICE coalesced_group coalesced_threads() {
  return coalesced_group(dcuforge::layer::active_lanes());
}
DCUFORGE_DEVICE thread_block_tile<1> this_thread() {
  return {dcuforge::layer::rank_in_block(), dcuforge::layer::threads_in_block()};
}

template <unsigned Size, class Parent>
DCUFORGE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  // As on CUDA, where such a tile's barrier is set up here.
  if constexpr (Size > 32) parent.sync();
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

DCUFORGE_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return parent.tile_of(size);
}

DCUFORGE_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned index = parent.thread_rank() / size;
  return coalesced_group(dcuforge::layer::lanes_matching(parent.lanes(), index), index,
                         (parent.size() + size - 1) / size);
}

template <class Parent>
DCUFORGE_DEVICE coalesced_group binary_partition(const Parent& parent, bool holds) {
  const unsigned holding = dcuforge::layer::voted(parent.lanes(), holds),
                 others = dcuforge::layer::voted(parent.lanes(), !holds);
  const bool is_split = holding && others;
  return coalesced_group(holds ? holding : others, is_split && holds, is_split ? 2 : 1);
}

// The parts are numbered in the order of their first lanes.
template <class Parent, class Label>
DCUFORGE_DEVICE coalesced_group labeled_partition(const Parent& parent, Label label) {
  const unsigned same = dcuforge::layer::lanes_matching<dcuforge::layer::Plain<Label>>(
                     parent.lanes(), label),
                 first = __builtin_ctz(same);
  const unsigned firsts = dcuforge::layer::voted(parent.lanes(), dcuforge::layer::lane() == first);
  return coalesced_group(same, __builtin_popcount(firsts & ((1u << first) - 1)),
                         __builtin_popcount(firsts));
}

}  // namespace cooperative_groups
