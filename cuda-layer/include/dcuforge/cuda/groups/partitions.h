// The groups within a wavefront: tiles, and sets of a warp's lanes.
#pragma once
#include <dcuforge/cuda/collectives.h>
#include <dcuforge/cuda/groups/blocks.h>
#include <dcuforge/cuda/integers.h>

namespace cooperative_groups {

namespace details {

using dcuforge::layer::Collective;

// A group's place among those that its parent was split into.
class Part {
 public:
  __device__ Part(unsigned index, unsigned parts) : index(index), parts(parts) {}
  __device__ unsigned meta_group_rank() const { return index; }
  __device__ unsigned meta_group_size() const { return parts; }

 private:
  unsigned index, parts;
};

template <unsigned Size>
DCUFORGE_DEVICE void must_fit_a_wavefront() {
  static_assert(Size <= dcuforge::layer::wavefront_lanes,
                "cannot keep CUDA's meaning: a tile of several wavefronts needs a barrier for a "
                "part of a block");
}

}  // namespace details

template <unsigned Size, class Parent = void>
class thread_block_tile : public details::Part {
  static_assert(Size > 0 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");

 public:
  using Part::Part;
  template <class OtherParent>
  __device__ thread_block_tile(const thread_block_tile<Size, OtherParent>& other) : Part(other) {}

  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() {
    return (Size <= 32 ? dcuforge::layer::wave_lane() : dcuforge::layer::rank_in_block()) % Size;
  }
  __device__ static void sync() {
    meet(details::Collective::sync);
    details::must_fit_a_wavefront<Size>();
    dcuforge::layer::order_lanes();
  }
  __device__ operator thread_group() const {
    details::must_fit_a_wavefront<Size>();
    return {thread_group::Span::wavefront, Size, thread_rank()};
  }

  template <class Value>
  __device__ static dcuforge::layer::Plain<Value> shfl(Value value, int rank) {
    meet(details::Collective::idx);
    return dcuforge::layer::from_wave_lane<dcuforge::layer::Plain<Value>>(
        value, first_lane() | (rank & (Size - 1)));
  }
  template <class Value>
  __device__ static dcuforge::layer::Plain<Value> shfl_up(Value value, unsigned distance) {
    return dcuforge::layer::shuffled<dcuforge::layer::Plain<Value>>(
        details::Collective::up, lanes(), value, distance, width());
  }
  template <class Value>
  __device__ static dcuforge::layer::Plain<Value> shfl_down(Value value, unsigned distance) {
    return dcuforge::layer::shuffled<dcuforge::layer::Plain<Value>>(
        details::Collective::down, lanes(), value, distance, width());
  }
  template <class Value>
  __device__ static dcuforge::layer::Plain<Value> shfl_xor(Value value, unsigned flipped) {
    return dcuforge::layer::shuffled<dcuforge::layer::Plain<Value>>(
        details::Collective::bfly, lanes(), value, flipped, width());
  }

  __device__ static int any(int holds) {
    meet(details::Collective::vote);
    return own_bits(dcuforge::layer::wave_ballot(holds)) != 0;
  }
  __device__ static int all(int holds) { return !any(!holds); }
  __device__ static unsigned ballot(int holds) {
    meet(details::Collective::vote);
    return own_bits(dcuforge::layer::wave_ballot(holds));
  }
  template <class Value>
  __device__ static unsigned match_any(Value value) {
    return dcuforge::layer::lanes_matching<dcuforge::layer::Plain<Value>>(lanes(), value) >>
           (first_lane() & 31);
  }
  template <class Value>
  __device__ static unsigned match_all(Value value, int& all_match) {
    const unsigned members = ballot(1);
    all_match = match_any(value) == members;
    return all_match ? members : 0;
  }

  // Of the warp's.
  __device__ static unsigned lanes() {
    return dcuforge::layer::all_lanes >> (32 - width()) << (first_lane() & 31);
  }
  __device__ static void meet(details::Collective kind) {
    if constexpr (Size <= 32) {
      dcuforge::layer::meet(kind, lanes());
    } else {
      dcuforge::layer::meet(kind, dcuforge::layer::all_lanes);
    }
  }

 private:
  __device__ static unsigned first_lane() {
    details::must_fit_a_wavefront<Size>();
    return dcuforge::layer::wave_lane() & ~(Size - 1);
  }
  __device__ static constexpr int width() {
    static_assert(Size <= 32, "CUDA has this only for a tile within a warp");
    return Size;
  }
  __device__ static unsigned long long own_bits(unsigned long long bits) {
    return bits >> first_lane() & ~0ull >> (64 - Size);
  }
};

class coalesced_group : public details::Part {
 public:
  __device__ explicit coalesced_group(unsigned mask, unsigned index = 0, unsigned parts = 1)
      : Part(index, parts), mask(mask) {}

  __device__ unsigned size() const { return __builtin_popcount(mask); }
  __device__ unsigned num_threads() const { return size(); }
  __device__ unsigned thread_rank() const {
    return __builtin_popcount(mask & dcuforge::layer::lanes_below());
  }
  __device__ void sync() const {
    meet(details::Collective::sync);
    dcuforge::layer::order_lanes();
  }
  __device__ unsigned lanes() const { return mask; }
  __device__ void meet(details::Collective kind) const { dcuforge::layer::meet(kind, mask); }
  __device__ operator thread_group() const {
    return {thread_group::Span::wavefront, size(), thread_rank()};
  }

  template <class Value>
  __device__ dcuforge::layer::Plain<Value> shfl(Value value, unsigned rank) const {
    meet(details::Collective::idx);
    return dcuforge::layer::from_lane<dcuforge::layer::Plain<Value>>(
        value, dcuforge::layer::nth_set_bit(mask, 0, rank % 32 + 1) % 32);
  }
  template <class Value>
  __device__ dcuforge::layer::Plain<Value> shfl_up(Value value, int distance) const {
    meet(details::Collective::up);
    return from_member<dcuforge::layer::Plain<Value>>(value, -distance - 1);
  }
  template <class Value>
  __device__ dcuforge::layer::Plain<Value> shfl_down(Value value, unsigned distance) const {
    meet(details::Collective::down);
    return from_member<dcuforge::layer::Plain<Value>>(value, distance + 1);
  }

  __device__ int any(int holds) const {
    meet(details::Collective::vote);
    return (dcuforge::layer::ballot(holds) & mask) != 0;
  }
  __device__ int all(int holds) const { return !any(!holds); }
  __device__ unsigned ballot(int holds) const {
    meet(details::Collective::vote);
    return by_rank(dcuforge::layer::ballot(holds));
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

 private:
  // `offset` counts this lane as the first. Past the group's end a lane keeps its own value.
  template <class Value>
  __device__ Value from_member(Value value, int offset) const {
    const unsigned source = dcuforge::layer::nth_set_bit(mask, dcuforge::layer::lane(), offset);
    return dcuforge::layer::from_lane(value, source < 32 ? source : dcuforge::layer::lane());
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
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

DCUFORGE_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  const unsigned first = parent.thread_rank() & ~(size - 1), left = parent.size() - first;
  return {thread_group::Span::wavefront, left < size ? left : size, parent.thread_rank() - first};
}

DCUFORGE_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned index = parent.thread_rank() / size;
  return coalesced_group(dcuforge::layer::lanes_matching(parent.lanes(), index), index,
                         (parent.size() + size - 1) / size);
}

template <class Parent>
DCUFORGE_DEVICE coalesced_group binary_partition(const Parent& parent, bool holds) {
  const unsigned holding = dcuforge::layer::ballot(holds) & parent.lanes(),
                 others = dcuforge::layer::ballot(!holds) & parent.lanes();
  const bool is_split = holding && others;
  return coalesced_group(holds ? holding : others, is_split && holds, is_split ? 2 : 1);
}

// The parts are numbered in the order of their first lanes.
template <class Parent, class Label>
DCUFORGE_DEVICE coalesced_group labeled_partition(const Parent& parent, Label label) {
  const unsigned same = dcuforge::layer::lanes_matching<dcuforge::layer::Plain<Label>>(
                     parent.lanes(), label),
                 first = __builtin_ctz(same);
  const unsigned firsts =
      dcuforge::layer::ballot(dcuforge::layer::lane() == first) & parent.lanes();
  return coalesced_group(same, __builtin_popcount(firsts & ((1u << first) - 1)),
                         __builtin_popcount(firsts));
}

}  // namespace cooperative_groups
