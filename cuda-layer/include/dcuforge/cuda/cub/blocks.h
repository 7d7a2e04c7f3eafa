// The parts of CUB's blocks in which the warp's width shows, or the type of a key.
#pragma once
#include <climits>

#include <dcuforge/cuda/cub/traits.h>
#include <dcuforge/cuda/lanes.h>

namespace DCUFORGE_CUB {

template <class Key, int X, int Items, class Value = NullType, int RadixBits = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1, int = 0>
class BlockRadixSort {
  using HipsKey = typename details::Sorted<Key>::Type;
  using Hips = ::hipcub::BlockRadixSort<HipsKey, X, Items, Value, RadixBits, true,
                                        BLOCK_SCAN_WARP_SCANS, hipSharedMemBankSizeFourByte, Y, Z>;
  Hips hips;

 public:
  using TempStorage = typename Hips::TempStorage;
  __device__ BlockRadixSort() {}
  __device__ BlockRadixSort(TempStorage& room) : hips(room) {}

#define DCUFORGE_SORT(name)                                        \
  template <class... Rest>                                         \
  __device__ void name(Key(&keys)[Items], Rest&&... rest) {        \
    hips.name(reinterpret_cast<HipsKey(&)[Items]>(keys), rest...); \
  }
  DCUFORGE_SORT(Sort)
  DCUFORGE_SORT(SortDescending)
  DCUFORGE_SORT(SortBlockedToStriped)
  DCUFORGE_SORT(SortDescendingBlockedToStriped)
#undef DCUFORGE_SORT
};

#if DCUFORGE_WARP != 64
namespace details {

// Each warp has a run of the items, and its lanes take turns.
DCUFORGE_DEVICE int warp_striped(int rank, int item, int items, int lanes = 32) {
  return rank / lanes * lanes * items + item * lanes + rank % lanes;
}

// The algorithms differ only in speed, and hipCUB transposes by warps only in whole wavefronts.
template <class Algorithm>
constexpr Algorithm fitting(Algorithm asked, int threads, Algorithm by_warps, Algorithm by_block) {
  return asked == by_warps && threads % 64 != 0 ? by_block : asked;
}

}  // namespace details

template <class Value, int X, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT,
          int Y = 1, int Z = 1, int = 0>
using BlockLoad =
    ::hipcub::BlockLoad<Value, X, Items,
                        details::fitting(Algorithm, (X * Y * Z), BLOCK_LOAD_WARP_TRANSPOSE,
                                         BLOCK_LOAD_TRANSPOSE),
                        Y, Z>;

template <class Value, int X, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT,
          int Y = 1, int Z = 1, int = 0>
using BlockStore =
    ::hipcub::BlockStore<Value, X, Items,
                         details::fitting(Algorithm, (X * Y * Z), BLOCK_STORE_WARP_TRANSPOSE,
                                          BLOCK_STORE_TRANSPOSE),
                         Y, Z>;

template <class Value, int Items, class Input>
DCUFORGE_DEVICE void LoadDirectWarpStriped(int rank, Input input, Value (&items)[Items],
                                           int count = INT_MAX) {
  for (int item = 0; item < Items; ++item) {
    const int at = details::warp_striped(rank, item, Items);
    if (at < count) items[item] = input[at];
  }
}

template <class Value, class Default, int Items, class Input>
DCUFORGE_DEVICE void LoadDirectWarpStriped(int rank, Input input, Value (&items)[Items], int count,
                                           Default past_the_end) {
  for (Value& item : items) item = past_the_end;
  DCUFORGE_CUB::LoadDirectWarpStriped(rank, input, items, count);
}

template <class Value, int Items, class Output>
DCUFORGE_DEVICE void StoreDirectWarpStriped(int rank, Output output, Value (&items)[Items],
                                            int count = INT_MAX) {
  for (int item = 0; item < Items; ++item) {
    const int at = details::warp_striped(rank, item, Items);
    if (at < count) output[at] = items[item];
  }
}

template <class Value, int X, int Items, bool = false, int Y = 1, int Z = 1, int = 0>
class BlockExchange : public ::hipcub::BlockExchange<Value, X, Items, false, Y, Z> {
  using Hips = ::hipcub::BlockExchange<Value, X, Items, false, Y, Z>;
  static constexpr int threads = X * Y * Z, lanes = threads < 32 ? threads : 32;

  // `place` says where a thread's item goes, counted in the blocked order.
  template <class Output, class Place>
  __device__ void move(const Value (&input)[Items], Output (&output)[Items], Place place) {
    static_assert(threads % lanes == 0,
                  "cannot keep CUDA's meaning: the last warp of this exchange is not whole");
    Value items[Items];
    int places[Items];
    for (int item = 0; item < Items; ++item)
      items[item] = input[item], places[item] = place(RowMajorTid(X, Y, Z), item);
    Hips::ScatterToBlocked(items, output, places);
  }

 public:
  __device__ BlockExchange() {}
  __device__ BlockExchange(typename Hips::TempStorage& room) : Hips(room) {}

  template <class Output>
  __device__ void WarpStripedToBlocked(const Value (&input)[Items], Output (&output)[Items]) {
    move(input, output,
         [](int rank, int item) { return details::warp_striped(rank, item, Items, lanes); });
  }
  template <class Output>
  __device__ void BlockedToWarpStriped(const Value (&input)[Items], Output (&output)[Items]) {
    move(input, output, [](int rank, int item) {
      const int in_warp = rank % lanes * Items + item;
      return (rank / lanes * lanes + in_warp % lanes) * Items + in_warp / lanes;
    });
  }
  __device__ void WarpStripedToBlocked(Value (&items)[Items]) {
    WarpStripedToBlocked(items, items);
  }
  __device__ void BlockedToWarpStriped(Value (&items)[Items]) {
    BlockedToWarpStriped(items, items);
  }
};

// One value for each thread, in segments that the lanes of one warp go through.
template <class Value, int Threads, int = 0>
struct BlockRakingLayout {
  static constexpr int SHARED_ELEMENTS = Threads;
  static constexpr int MAX_RAKING_THREADS = Threads < 32 ? Threads : 32;
  static constexpr int SEGMENT_LENGTH = (Threads - 1) / MAX_RAKING_THREADS + 1;
  static constexpr int RAKING_THREADS = (Threads - 1) / SEGMENT_LENGTH + 1;
  static constexpr bool HAS_CONFLICTS = 32 % SEGMENT_LENGTH == 0;
  static constexpr int CONFLICT_DEGREE =
      HAS_CONFLICTS ? MAX_RAKING_THREADS * SEGMENT_LENGTH / 32 : 1;
  static constexpr bool USE_SEGMENT_PADDING = SEGMENT_LENGTH % 2 == 0 && SEGMENT_LENGTH > 2;
  static constexpr int GRID_ELEMENTS = RAKING_THREADS * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
  static constexpr bool UNGUARDED = Threads % RAKING_THREADS == 0;

  struct alignas(16) TempStorage {
    alignas(Value) unsigned char bytes[GRID_ELEMENTS * sizeof(Value)];
  };

  __device__ static Value* RakingPtr(TempStorage& room, unsigned segment) {
    return reinterpret_cast<Value*>(room.bytes) + segment * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
  }
  __device__ static Value* PlacementPtr(TempStorage& room, unsigned rank) {
    return RakingPtr(room, rank / SEGMENT_LENGTH) + rank % SEGMENT_LENGTH;
  }
};

template <int X, int RadixBits, bool IsDescending, int... Rest>
class DCUFORGE_UNAVAILABLE("hipCUB stripes these keys over 64 lanes") BlockRadixRankMatch {};
#endif

}  // namespace DCUFORGE_CUB
