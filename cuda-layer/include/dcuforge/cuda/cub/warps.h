// CUB's warps, with 32 lanes.
#pragma once
#include <dcuforge/cuda/cub/threads.h>
#include <dcuforge/cuda/cub/unchanged.h>
#include <dcuforge/cuda/warps.h>

#if DCUFORGE_WARP != 64
namespace DCUFORGE_CUB {

DCUFORGE_DEVICE unsigned LaneId() { return dcuforge::layer::lane(); }
DCUFORGE_DEVICE unsigned WarpId() { return dcuforge::layer::rank_in_block() / 32; }
DCUFORGE_DEVICE unsigned LaneMaskLt() { return dcuforge::layer::lanes_below(); }
DCUFORGE_DEVICE unsigned LaneMaskLe() { return dcuforge::layer::lanes_up_to(); }
DCUFORGE_DEVICE unsigned LaneMaskGt() { return ~dcuforge::layer::lanes_up_to(); }
DCUFORGE_DEVICE unsigned LaneMaskGe() { return ~dcuforge::layer::lanes_below(); }
DCUFORGE_DEVICE int WARP_ANY(int holds, unsigned mask) { return __any_sync(mask, holds); }
DCUFORGE_DEVICE int WARP_ALL(int holds, unsigned mask) { return __all_sync(mask, holds); }
DCUFORGE_DEVICE int WARP_BALLOT(int holds, unsigned mask) { return __ballot_sync(mask, holds); }
DCUFORGE_DEVICE void WARP_SYNC(unsigned mask) { __syncwarp(mask); }

template <int Lanes, int = 0>
DCUFORGE_DEVICE unsigned WarpMask(unsigned index) {
  const bool shares_a_warp = Lanes < 32 && (Lanes & (Lanes - 1)) == 0;
  return dcuforge::layer::all_lanes >> (32 - Lanes) << (shares_a_warp ? index * Lanes : 0);
}

#define DCUFORGE_SHUFFLE(name, way)                                                            \
  template <int Lanes, class Value>                                                            \
  DCUFORGE_DEVICE Value name(Value value, int distance, int bound, unsigned mask) {            \
    static_assert(Lanes <= 32, "a warp has 32 lanes");                                         \
    const auto source = dcuforge::layer::source_of(dcuforge::layer::Collective::way, distance, \
                                                   (32 - Lanes) << 8 | bound);                 \
    return dcuforge::layer::exchanged(dcuforge::layer::Collective::way, mask, value,           \
                                      source.wave_lane);                                       \
  }
DCUFORGE_SHUFFLE(ShuffleUp, up)
DCUFORGE_SHUFFLE(ShuffleDown, down)
#undef DCUFORGE_SHUFFLE

template <int Lanes, class Value>
DCUFORGE_DEVICE Value ShuffleIndex(Value value, int source, unsigned mask) {
  static_assert(Lanes <= 32, "a warp has 32 lanes");
  return __shfl_sync(mask, value, source, Lanes);
}

namespace details {

// A power of two shares a warp with others. Any other size has the first lanes of its own warp,
// where hipCUB would count from the wavefront's first.
template <int Lanes>
struct LogicalWarp {
  static_assert(Lanes > 0 && Lanes <= 32, "a warp has 32 lanes");
  static constexpr int span = (Lanes & (Lanes - 1)) == 0 ? Lanes : 32;

  __device__ static int rank() { return LaneId() % span; }
  __device__ static unsigned lanes() { return WarpMask<Lanes>(LaneId() / span); }
  __device__ static void meet(dcuforge::layer::Collective kind) {
    dcuforge::layer::meet(kind, lanes());
  }
  // Of the lane that many ranks on.
  template <class Value>
  __device__ static Value neighbour(Value value, int distance) {
    return dcuforge::layer::from_wave_lane(value, dcuforge::layer::wave_lane() + distance);
  }
};

}  // namespace details

template <class Value, int Lanes = 32, int = 0>
class WarpReduce {
  using Warp = details::LogicalWarp<Lanes>;

  template <class Combine>
  __device__ static Value up_to(int last, Value value, Combine combine) {
    Warp::meet(dcuforge::layer::Collective::down);
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const Value later = Warp::neighbour(value, distance);
      if (Warp::rank() + distance <= last) value = combine(value, later);
    }
    return value;
  }

  // `shift` is 1 for flags that begin a segment, and 0 for those that end one.
  __device__ static int last_of_segment(bool flag, int shift) {
    const unsigned flags = dcuforge::layer::ballot(flag) & Warp::lanes();
    const unsigned ends = flags >> LaneId() >> shift | 1u << (Lanes - 1 - Warp::rank());
    return Warp::rank() + __builtin_ctz(ends);
  }

 public:
  struct TempStorage {};
  __device__ WarpReduce(TempStorage&) {}

  template <class Combine>
  __device__ Value Reduce(Value value, Combine combine, int count = Lanes) {
    return up_to((count < Lanes ? count : Lanes) - 1, value, combine);
  }
  template <int Count, class Combine>
  __device__ Value Reduce(const Value (&items)[Count], Combine combine) {
    return Reduce(ThreadReduce(items, combine), combine);
  }
  template <class Flag, class Combine>
  __device__ Value HeadSegmentedReduce(Value value, Flag is_head, Combine combine) {
    return up_to(last_of_segment(is_head, 1), value, combine);
  }
  template <class Flag, class Combine>
  __device__ Value TailSegmentedReduce(Value value, Flag is_tail, Combine combine) {
    return up_to(last_of_segment(is_tail, 0), value, combine);
  }

#define DCUFORGE_REDUCTION(name)                          \
  __device__ Value name(Value value, int count = Lanes) { \
    return Reduce(value, DCUFORGE_CUB::name(), count);    \
  }                                                       \
  template <int Count>                                    \
  __device__ Value name(const Value(&items)[Count]) {     \
    return Reduce(items, DCUFORGE_CUB::name());           \
  }
  DCUFORGE_REDUCTION(Sum)
  DCUFORGE_REDUCTION(Max)
  DCUFORGE_REDUCTION(Min)
#undef DCUFORGE_REDUCTION

  template <class Flag>
  __device__ Value HeadSegmentedSum(Value value, Flag is_head) {
    return HeadSegmentedReduce(value, is_head, DCUFORGE_CUB::Sum());
  }
  template <class Flag>
  __device__ Value TailSegmentedSum(Value value, Flag is_tail) {
    return TailSegmentedReduce(value, is_tail, DCUFORGE_CUB::Sum());
  }
};

// A total leaves out the initial value.
template <class Value, int Lanes = 32, int = 0>
class WarpScan {
  using Warp = details::LogicalWarp<Lanes>;

 public:
  struct TempStorage {};
  __device__ WarpScan(TempStorage&) {}

  __device__ Value Broadcast(Value value, unsigned source) {
    Warp::meet(dcuforge::layer::Collective::idx);
    return Warp::neighbour(value, int(source) - Warp::rank());
  }

  template <class Combine>
  __device__ void InclusiveScan(Value value, Value& inclusive, Combine combine) {
    Warp::meet(dcuforge::layer::Collective::up);
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const Value earlier = Warp::neighbour(value, -distance);
      if (Warp::rank() >= distance) value = combine(earlier, value);
    }
    inclusive = value;
  }
  template <class Combine>
  __device__ void InclusiveScan(Value value, Value& inclusive, Combine combine, Value& total) {
    InclusiveScan(value, inclusive, combine);
    total = Broadcast(inclusive, Lanes - 1);
  }
  template <class Combine>
  __device__ void InclusiveScan(Value value, Value& inclusive, Value initial, Combine combine) {
    InclusiveScan(value, inclusive, combine);
    inclusive = combine(initial, inclusive);
  }
  template <class Combine>
  __device__ void InclusiveScan(Value value, Value& inclusive, Value initial, Combine combine,
                                Value& total) {
    InclusiveScan(value, inclusive, combine, total);
    inclusive = combine(initial, inclusive);
  }

  template <class Combine>
  __device__ void Scan(Value value, Value& inclusive, Value& exclusive, Combine combine) {
    InclusiveScan(value, inclusive, combine);
    exclusive = shifted(inclusive, inclusive);
  }
  template <class Combine>
  __device__ void Scan(Value value, Value& inclusive, Value& exclusive, Value initial,
                       Combine combine) {
    InclusiveScan(value, inclusive, initial, combine);
    exclusive = shifted(inclusive, initial);
  }

  template <class Combine>
  __device__ void ExclusiveScan(Value value, Value& exclusive, Combine combine) {
    Scan(value, value, exclusive, combine);
  }
  template <class Combine>
  __device__ void ExclusiveScan(Value value, Value& exclusive, Combine combine, Value& total) {
    InclusiveScan(value, value, combine, total);
    exclusive = shifted(value, value);
  }
  template <class Combine>
  __device__ void ExclusiveScan(Value value, Value& exclusive, Value initial, Combine combine) {
    Scan(value, value, exclusive, initial, combine);
  }
  template <class Combine>
  __device__ void ExclusiveScan(Value value, Value& exclusive, Value initial, Combine combine,
                                Value& total) {
    InclusiveScan(value, value, initial, combine, total);
    exclusive = shifted(value, initial);
  }

  __device__ void InclusiveSum(Value value, Value& inclusive) {
    InclusiveScan(value, inclusive, Sum());
  }
  __device__ void InclusiveSum(Value value, Value& inclusive, Value& total) {
    InclusiveScan(value, inclusive, Sum(), total);
  }
  __device__ void ExclusiveSum(Value value, Value& exclusive) {
    ExclusiveScan(value, exclusive, Value{}, Sum());
  }
  __device__ void ExclusiveSum(Value value, Value& exclusive, Value& total) {
    ExclusiveScan(value, exclusive, Value{}, Sum(), total);
  }

 private:
  __device__ static Value shifted(Value inclusive, Value of_first) {
    const Value earlier = Warp::neighbour(inclusive, -1);
    return Warp::rank() == 0 ? of_first : earlier;
  }
};

// The oldest hipCUB that a toolchain may have lacks these.
#if __has_include(<hipcub/warp/warp_merge_sort.hpp>)
enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class Value, int Items, int Lanes = 32, int = 0, int = WARP_EXCHANGE_SMEM>
using WarpExchange = ::hipcub::WarpExchange<Value, Items, Lanes>;
template <class Value, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT, int Lanes = 32,
          int = 0>
using WarpLoad = ::hipcub::WarpLoad<Value, Items, Algorithm, Lanes>;
template <class Value, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT, int Lanes = 32,
          int = 0>
using WarpStore = ::hipcub::WarpStore<Value, Items, Algorithm, Lanes>;
template <class Key, int Items, int Lanes = 32, class Value = NullType, int = 0>
using WarpMergeSort = ::hipcub::WarpMergeSort<Key, Items, Lanes, Value>;
#endif

}  // namespace DCUFORGE_CUB
#endif
