// CUB's warps, with 32 lanes.
#pragma once
#include <dcuforge/cuda/cub/teams.h>
#include <dcuforge/cuda/warps.h>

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
  return details::LogicalWarp<Lanes>::mask_of(index);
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

template <class Value, int Lanes = 32, int = 0>
class WarpReduce {
  using Warp = details::LogicalWarp<Lanes>;

  // `shift` is 1 for flags that begin a segment, and 0 for those that end one.
  __device__ static int end_of_segment(bool flag, int shift) {
    const unsigned flags = dcuforge::layer::voted(Warp::mask(), flag);
    const unsigned ends = flags >> LaneId() >> shift | 1u << (Lanes - 1 - Warp::rank());
    return Warp::rank() + __builtin_ctz(ends) + 1;
  }

 public:
  struct TempStorage {};
  __device__ WarpReduce(TempStorage&) {}

  template <class Combine>
  __device__ Value Reduce(Value value, Combine combine, int count = Lanes) {
    return Warp::reduced(value, combine, details::lesser(count, Lanes));
  }
  template <int Count, class Combine>
  __device__ Value Reduce(const Value (&items)[Count], Combine combine) {
    return Reduce(ThreadReduce(items, combine), combine);
  }
  template <class Flag, class Combine>
  __device__ Value HeadSegmentedReduce(Value value, Flag is_head, Combine combine) {
    return Warp::reduced(value, combine, end_of_segment(is_head, 1));
  }
  template <class Flag, class Combine>
  __device__ Value TailSegmentedReduce(Value value, Flag is_tail, Combine combine) {
    return Warp::reduced(value, combine, end_of_segment(is_tail, 0));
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

  __device__ Value Broadcast(Value value, unsigned source) { return Warp::of_rank(value, source); }

  template <class Combine>
  __device__ void InclusiveScan(Value value, Value& inclusive, Combine combine) {
    inclusive = Warp::scanned(value, combine);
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
    const Value earlier = Warp::earlier(inclusive, 1);
    return Warp::rank() == 0 ? of_first : earlier;
  }
};

}  // namespace DCUFORGE_CUB
