// Raking: each lane of the first warp goes through a segment of values in shared memory.
#pragma once
#include <dcuforge/cuda/cub/teams.h>

namespace DCUFORGE_CUB {

template <class Value, int Threads, int = 0>
struct BlockRakingLayout {
  static constexpr int SHARED_ELEMENTS = Threads;
  static constexpr int MAX_RAKING_THREADS = details::lesser(Threads, 32);
  static constexpr int SEGMENT_LENGTH = (Threads - 1) / MAX_RAKING_THREADS + 1;
  static constexpr int RAKING_THREADS = (Threads - 1) / SEGMENT_LENGTH + 1;
  static constexpr bool HAS_CONFLICTS = 32 % SEGMENT_LENGTH == 0;
  static constexpr int CONFLICT_DEGREE =
      HAS_CONFLICTS ? MAX_RAKING_THREADS * SEGMENT_LENGTH / 32 : 1;
  static constexpr bool USE_SEGMENT_PADDING = SEGMENT_LENGTH % 2 == 0 && SEGMENT_LENGTH > 2;
  static constexpr int GRID_ELEMENTS = RAKING_THREADS * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
  static constexpr bool UNGUARDED = Threads % RAKING_THREADS == 0;

  struct alignas(16) alignas(Value) TempStorage {
    details::Cells<Value, GRID_ELEMENTS> cells;
  };

  __device__ static Value* RakingPtr(TempStorage& room, unsigned segment) {
    return &room.cells[segment * (SEGMENT_LENGTH + USE_SEGMENT_PADDING)];
  }
  __device__ static Value* PlacementPtr(TempStorage& room, unsigned rank) {
    return &room.cells[rank + (USE_SEGMENT_PADDING ? rank / SEGMENT_LENGTH : 0)];
  }
};

namespace details {

// The last segment may be short.
template <class Layout>
DCUFORGE_DEVICE int length_of(int segment) {
  constexpr int length = Layout::SEGMENT_LENGTH, rest = Layout::SHARED_ELEMENTS % length;
  return rest != 0 && segment == Layout::RAKING_THREADS - 1 ? rest : length;
}

// The total of a segment's valid items. A thread that has none keeps its `spare`.
template <class Layout, class Value, class Combine, class Count>
DCUFORGE_DEVICE Value raked(typename Layout::TempStorage& room, int segment, Value spare,
                            Combine& combine, Count count) {
  const int first = segment * Layout::SEGMENT_LENGTH;
  if (segment >= Layout::RAKING_THREADS || !is_valid(first, count)) return spare;
  Value* items = Layout::RakingPtr(room, segment);
  Value total = items[0];
#pragma unroll
  for (int item = 1; item < Layout::SEGMENT_LENGTH; ++item) {
    if (item < length_of<Layout>(segment) && is_valid(first + item, count))
      total = combine(total, items[item]);
  }
  return total;
}

}  // namespace details

}  // namespace DCUFORGE_CUB
