// hipCUB, and the parts of CUB in which a warp has 32 lanes.
// The source's own uses are renamed to those.
#pragma once
#pragma GCC system_header
#include_next <hipcub/hipcub.hpp>

#ifdef __HIPCC__
namespace hipcub {

template <class Value, int Lanes = 32, int = 0>
using dcuforge_WarpReduce = WarpReduce<Value, Lanes>;
template <class Value, int Lanes = 32, int = 0>
using dcuforge_WarpScan = WarpScan<Value, Lanes>;

// The oldest hipCUB that a toolchain may have lacks these.
#if __has_include(<hipcub/warp/warp_merge_sort.hpp>)
template <class Value, int Items, int Lanes = 32, int = 0>
using dcuforge_WarpExchange = WarpExchange<Value, Items, Lanes>;
template <class Value, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT, int Lanes = 32,
          int = 0>
using dcuforge_WarpLoad = WarpLoad<Value, Items, Algorithm, Lanes>;
template <class Value, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT, int Lanes = 32,
          int = 0>
using dcuforge_WarpStore = WarpStore<Value, Items, Algorithm, Lanes>;
template <class Key, int Items, int Lanes = 32, class Value = NullType, int = 0>
using dcuforge_WarpMergeSort = WarpMergeSort<Key, Items, Lanes, Value>;
#endif

DCUFORGE_DEVICE unsigned dcuforge_LaneId() { return dcuforge::layer::lane(); }
DCUFORGE_DEVICE unsigned dcuforge_WarpId() { return dcuforge::layer::rank_in_block() / 32; }
DCUFORGE_DEVICE unsigned dcuforge_LaneMaskLt() { return dcuforge::layer::lanes_below(); }
DCUFORGE_DEVICE unsigned dcuforge_LaneMaskLe() { return dcuforge::layer::lanes_up_to(); }
DCUFORGE_DEVICE unsigned dcuforge_LaneMaskGt() { return ~dcuforge::layer::lanes_up_to(); }
DCUFORGE_DEVICE unsigned dcuforge_LaneMaskGe() { return ~dcuforge::layer::lanes_below(); }
DCUFORGE_DEVICE int dcuforge_WARP_ANY(int holds, unsigned mask) {
  return dcuforge__any_sync(mask, holds);
}
DCUFORGE_DEVICE int dcuforge_WARP_ALL(int holds, unsigned mask) {
  return dcuforge__all_sync(mask, holds);
}
using ::dcuforge_WARP_BALLOT;
using ::dcuforge_WARP_SYNC;

template <int Lanes, int = 0>
DCUFORGE_DEVICE unsigned dcuforge_WarpMask(unsigned index) {
  const bool shares_a_warp = Lanes < 32 && (Lanes & (Lanes - 1)) == 0;
  return dcuforge::layer::all_lanes >> (32 - Lanes) << (shares_a_warp ? index * Lanes : 0);
}

// hipCUB's ignore the bound.
#define DCUFORGE_SHUFFLE(name, way)                                                         \
  template <int Lanes, class Value>                                                         \
  DCUFORGE_DEVICE Value dcuforge_##name(Value value, int distance, int bound, unsigned) {   \
    const auto source = dcuforge::layer::source_of(dcuforge::layer::Shuffle::way, distance, \
                                                   (32 - Lanes) << 8 | bound);              \
    return dcuforge::layer::from_wave_lane(value, source.wave_lane);                        \
  }
DCUFORGE_SHUFFLE(ShuffleUp, up)
DCUFORGE_SHUFFLE(ShuffleDown, down)
#undef DCUFORGE_SHUFFLE

}  // namespace hipcub
#endif
