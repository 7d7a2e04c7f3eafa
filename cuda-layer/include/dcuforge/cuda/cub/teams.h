// The threads that run one of CUB's algorithms together, and the memory that they share.
#pragma once
#include <dcuforge/cuda/collectives.h>
#include <dcuforge/cuda/cub/threads.h>
#include <dcuforge/cuda/cub/unchanged.h>

namespace DCUFORGE_CUB::details {

using dcuforge::layer::Collective;

DCUFORGE_ANYWHERE constexpr int lesser(int left, int right) { return left < right ? left : right; }
DCUFORGE_ANYWHERE constexpr bool is_power_of_two(int number) { return !(number & (number - 1)); }

// In place of a count of valid items.
struct WholeTile {};
DCUFORGE_DEVICE bool is_valid(int, WholeTile) { return true; }
DCUFORGE_DEVICE bool is_valid(int at, int count) { return at < count; }

// An array that runs no constructor, and so may be in a union. Programs put one storage after
// another in dynamic shared memory, so its size keeps the next one aligned.
template <class Value, int Count>
struct Cells {
  alignas(Value) unsigned char bytes[(Count * sizeof(Value) + 15) / 16 * 16];
  __device__ Value& operator[](int at) { return reinterpret_cast<Value*>(bytes)[at]; }
};

template <class Room>
DCUFORGE_DEVICE Room& private_room() {
  __shared__ Room room;
  return room;
}

// A power of two shares a warp with others. Any other size has the first lanes of its own warp.
template <int Lanes>
struct LogicalWarp {
  static_assert(Lanes > 0 && Lanes <= 32, "a warp has 32 lanes");
  static constexpr int threads = Lanes, span = is_power_of_two(Lanes) ? Lanes : 32;

  __device__ static int rank() { return dcuforge::layer::lane() % span; }
  __device__ static unsigned mask_of(unsigned index) {
    return dcuforge::layer::all_lanes >> (32 - Lanes) << (span < 32 ? index * span : 0);
  }
  __device__ static unsigned mask() { return mask_of(dcuforge::layer::lane() / span); }
  __device__ static void sync() { dcuforge::layer::sync_lanes(mask()); }

  // Beyond the ends, these give what must not be used. The hardware counts lanes modulo 64,
  // and a distance that is positive becomes part of the instruction.
  template <class Value>
  __device__ static Value later(Value value, int distance) {
    return dcuforge::layer::exchanged(Collective::down, mask(), value,
                                      dcuforge::layer::wave_lane() + distance);
  }
  template <class Value>
  __device__ static Value earlier(Value value, int distance) {
    return dcuforge::layer::exchanged(Collective::up, mask(), value,
                                      dcuforge::layer::wave_lane() + (64 - distance));
  }
  template <class Value>
  __device__ static Value of_rank(Value value, int source) {
    return dcuforge::layer::exchanged(Collective::idx, mask(), value,
                                      (dcuforge::layer::wave_lane() & -span) + source);
  }

  // Of the lanes from this one up to `end`. No more than `Count` lanes have values.
  template <int Count = Lanes, class Value, class Combine, class End>
  __device__ static Value reduced(Value value, Combine& combine, End end) {
#pragma unroll
    for (int distance = 1; distance < Count; distance *= 2) {
      const Value other = later(value, distance);
      if (is_valid(rank() + distance, end)) value = combine(value, other);
    }
    return value;
  }

  // Of the lanes up to this one.
  template <int Count = Lanes, class Value, class Combine>
  __device__ static Value scanned(Value value, Combine& combine) {
#pragma unroll
    for (int distance = 1; distance < Count; distance *= 2) {
      const Value other = earlier(value, distance);
      if (rank() >= distance) value = combine(other, value);
    }
    return value;
  }
};

template <int X, int Y, int Z>
struct Block {
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;
  static_assert(threads > 0 && threads <= 1024, "a block has from 1 to 1024 threads");
  using Warp = LogicalWarp<lesser(threads, 32)>;

  __device__ static int rank() { return RowMajorTid(X, Y, Z); }
  __device__ static int warp() { return unsigned(rank()) / 32; }
  __device__ static void sync() { __syncthreads(); }

  // The first warp's work is done under this, so that no collective is in a divergent branch.
  __device__ static bool is_first_wavefront() {
    return threads <= 64 || __builtin_amdgcn_readfirstlane(rank()) < 64;
  }
};

}  // namespace DCUFORGE_CUB::details
