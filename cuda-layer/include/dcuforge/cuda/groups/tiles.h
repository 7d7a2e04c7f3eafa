// Tiles of a size that the compiler knows: parts of a warp, and several warps.
#pragma once
#include <dcuforge/cuda/groups/blocks.h>
#include <dcuforge/cuda/waits.h>

namespace cooperative_groups {

namespace details {

using dcuforge::layer::Collective;
using dcuforge::layer::Plain;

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
struct TileOfLanes {
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static unsigned thread_rank() { return dcuforge::layer::wave_lane() % Size; }
  // Of the warp's.
  __device__ static unsigned lanes() { return dcuforge::layer::neighbours(Size); }
  __device__ static void sync() { dcuforge::layer::sync_lanes(lanes()); }
  __device__ operator thread_group() const {
    return {thread_group::Span::tile, Size, thread_rank(), lanes()};
  }

  template <class Value>
  __device__ static Plain<Value> shfl(Value value, int rank) {
    return dcuforge::layer::exchanged<Plain<Value>>(Collective::idx, lanes(), value,
                                                    first_lane() | (rank & (Size - 1)));
  }
  template <class Value>
  __device__ static Plain<Value> shfl_up(Value value, unsigned distance) {
    return dcuforge::layer::shuffled<Plain<Value>>(Collective::up, lanes(), value, distance, Size);
  }
  template <class Value>
  __device__ static Plain<Value> shfl_down(Value value, unsigned distance) {
    return dcuforge::layer::shuffled<Plain<Value>>(Collective::down, lanes(), value, distance,
                                                   Size);
  }
  template <class Value>
  __device__ static Plain<Value> shfl_xor(Value value, unsigned flipped) {
    return dcuforge::layer::shuffled<Plain<Value>>(Collective::bfly, lanes(), value, flipped, Size);
  }

  __device__ static int any(int holds) { return dcuforge::layer::voted(lanes(), holds) != 0; }
  __device__ static int all(int holds) { return !any(!holds); }
  __device__ static unsigned ballot(int holds) {
    return by_rank(dcuforge::layer::voted(lanes(), holds));
  }
  template <class Value>
  __device__ static unsigned match_any(Value value) {
    return by_rank(dcuforge::layer::lanes_matching<Plain<Value>>(lanes(), value));
  }
  template <class Value>
  __device__ static unsigned match_all(Value value, int& all_match) {
    const unsigned members = ballot(1);
    all_match = match_any(value) == members;
    return all_match ? members : 0;
  }

 private:
  // Of the wavefront's.
  __device__ static unsigned first_lane() { return dcuforge::layer::wave_lane() & ~(Size - 1); }
  __device__ static unsigned by_rank(unsigned by_lane) { return by_lane >> (first_lane() & 31); }
};

using Warp = TileOfLanes<32>;

// Its warps may be parted, even the two of a wavefront, so values go through shared memory.
template <unsigned Size>
struct TileOfWarps {
  static constexpr unsigned warps = Size / 32;

  __device__ static constexpr unsigned size() { return Size; }
  __device__ static unsigned thread_rank() { return dcuforge::layer::rank_in_block() % Size; }
  __device__ static unsigned warp() { return thread_rank() / 32; }
  __device__ static void sync() {
    const unsigned own = __atomic_fetch_add(arrivals(), 1, __ATOMIC_RELEASE) / Size;
    dcuforge::layer::wait_until([=] { return phase() != own; });
  }

  // All threads must name the same rank.
  template <class Value>
  __device__ static Plain<Value> shfl(Value value, unsigned rank) {
    return of_warp<Plain<Value>>(value, Warp::thread_rank() == rank % 32, rank / 32);
  }
  __device__ static int any(int holds) {
    return Warp::any(of_warp(Warp::any(holds), Warp::thread_rank() == 0, Warp::thread_rank()));
  }
  __device__ static int all(int holds) { return !any(!holds); }

  // One lane of each warp gives its value. This is the one from the warp `source`.
  template <class Value>
  __device__ static Value of_warp(Value value, bool gives, unsigned source) {
    // A set is filled again only after the next phase, when all have read it.
    auto* const slots = slots_of<sizeof value>(phase() % 2) + index() * warps;
    if (gives) __builtin_memcpy(slots + warp(), &value, sizeof value);
    sync();
    __builtin_memcpy(static_cast<void*>(&value), slots + source % warps, sizeof value);
    return value;
  }

 private:
  static constexpr unsigned most_threads = 1024;

  __device__ static unsigned index() { return dcuforge::layer::rank_in_block() / Size; }
  // Of this tile's threads, since the kernel began.
  __device__ static unsigned* arrivals() {
    return dcuforge::layer::block_counters<TileOfWarps, unsigned, most_threads / Size>() + index();
  }
  __device__ static unsigned phase() {
    return __atomic_load_n(arrivals(), __ATOMIC_ACQUIRE) / Size;
  }

  // Each set has a place for each of the block's warps.
  template <size_t Bytes>
  __device__ static auto* slots_of(unsigned set) {
    __shared__ unsigned slots[2][most_threads / 32][(Bytes + 3) / 4];
    return slots[set];
  }
};

}  // namespace details

template <unsigned Size, class Parent = void>
class thread_block_tile : public details::Part,
                          public std::conditional_t<Size <= 32, details::TileOfLanes<Size>,
                                                    details::TileOfWarps<Size>> {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size must be a power of two, and at most a block's");

 public:
  using Part::Part;
  template <class OtherParent>
  __device__ thread_block_tile(const thread_block_tile<Size, OtherParent>& other) : Part(other) {}

  __device__ static constexpr unsigned num_threads() { return Size; }
};

namespace details {

template <class Group>
constexpr bool has_several_warps = false;
template <unsigned Size, class Parent>
constexpr bool has_several_warps<thread_block_tile<Size, Parent>> = Size > 32;

}  // namespace details

}  // namespace cooperative_groups
