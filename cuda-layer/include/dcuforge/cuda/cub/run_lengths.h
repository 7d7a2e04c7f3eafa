// CUB's BlockRunLengthDecode. Past the end of the last run, its value goes on.
#pragma once
#include <dcuforge/cuda/cub/block_scan.h>

namespace DCUFORGE_CUB {

template <class Value, int X, int Runs, int Items, class Offset = unsigned, int Y = 1, int Z = 1>
class BlockRunLengthDecode {
  using Block = details::Block<X, Y, Z>;
  using Scan = BlockScan<Offset, X, BLOCK_SCAN_WARP_SCANS, Y, Z>;
  static constexpr int all_runs = Block::threads * Runs;

 public:
  struct TempStorage {
    typename Scan::TempStorage for_scan;
    details::Cells<Value, all_runs> values;
    details::Cells<Offset, all_runs> beginnings;
  };

  template <class Beginning>
  __device__ BlockRunLengthDecode(TempStorage& room, Value (&values)[Runs],
                                  Beginning (&beginnings)[Runs])
      : room(room) {
    share(values, beginnings);
  }
  template <class Length, class Total>
  __device__ BlockRunLengthDecode(TempStorage& room, Value (&values)[Runs], Length (&lengths)[Runs],
                                  Total& total)
      : room(room) {
    Offset beginnings[Runs], end;
#pragma unroll
    for (int run = 0; run < Runs; ++run) beginnings[run] = Offset(lengths[run]);
    Scan(room.for_scan).ExclusiveSum(beginnings, beginnings, end);
    total = Total(end);
    share(values, beginnings);
  }
  template <class... Rest>
  __device__ BlockRunLengthDecode(Value (&values)[Runs], Rest&... rest)
      : BlockRunLengthDecode(details::private_room<TempStorage>(), values, rest...) {}

  // Gives the items from `from` on, and the place of each in its run.
  template <class Place>
  __device__ void RunLengthDecode(Value (&items)[Items], Place (&places)[Items], Offset from = 0) {
    int run = 0;
#pragma unroll
    for (int item = 0; item < Items; ++item) {
      const Offset at = from + Block::rank() * Items + item;
      run = run_of(at, run);
      items[item] = room.values[run], places[item] = at - room.beginnings[run];
    }
  }
  __device__ void RunLengthDecode(Value (&items)[Items], Offset from = 0) {
    Offset places[Items];
    RunLengthDecode(items, places, from);
  }

 private:
  TempStorage& room;

  template <class Beginning>
  __device__ void share(const Value* values, const Beginning* beginnings) {
#pragma unroll
    for (int run = 0; run < Runs; ++run) {
      room.values[Block::rank() * Runs + run] = values[run];
      room.beginnings[Block::rank() * Runs + run] = beginnings[run];
    }
    Block::sync();
  }

  // The last run that begins at or before the item. It is often the `earliest` that it can be.
  __device__ int run_of(Offset at, int earliest) {
    int end = all_runs;
    for (int probe = earliest + 1; probe < end; probe = (earliest + end + 1) / 2) {
      if (room.beginnings[probe] <= at) {
        earliest = probe;
      } else {
        end = probe;
      }
    }
    return earliest;
  }
};

}  // namespace DCUFORGE_CUB
