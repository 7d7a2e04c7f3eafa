// CUB's BlockScan. A total leaves out the initial value, and what a callback gives.
#pragma once
#include <dcuforge/cuda/cub/raking.h>

namespace DCUFORGE_CUB {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

namespace details {

// What comes before a scan's first item: nothing, a value, or what a callback makes of the total.
struct Unseeded {};
template <class Value>
struct Initial {
  Value value;
};
template <class Callback>
struct CalledBack {
  Callback& callback;
};
template <class Seed>
constexpr bool is_seeded = !std::is_same<Seed, Unseeded>::value;

// In place of a variable for the total.
struct NoTotal {};
template <class Total>
constexpr bool is_wanted = !std::is_same<std::decay_t<Total>, NoTotal>::value;

// One thread's scan of `count` items, which are no more than `Items`.
template <bool IsInclusive, int Items, class Value, class Combine>
DCUFORGE_DEVICE void scan_items(const Value* input, Value* output, int count, Combine& combine,
                                Value prefix, bool has_prefix) {
#pragma unroll
  for (int item = 0; item < Items; ++item) {
    if (item >= count) break;
    Value inclusive = input[item];
    if (has_prefix || item > 0) inclusive = combine(prefix, inclusive);
    output[item] = IsInclusive ? inclusive : prefix;
    prefix = inclusive;
  }
}

// Gives each thread what comes before its value. With no seed, the first thread gets no prefix.
//
// As in CUB, one scan may follow another in the same storage with no barrier between them:
// after its last barrier, a scan reads only its own warp's cells and the total.
template <class Value, class Block, bool Rakes>
struct Prefixes {
  using Warp = typename Block::Warp;
  // A cell is a thread's or a warp's.
  using Layout = BlockRakingLayout<Value, Rakes ? Block::threads : Block::warps>;

  struct Room {
    typename Layout::TempStorage grid;
    Cells<Value, 1> total;
  };

  template <class Combine, class Seed, class Total>
  __device__ static Value of(Room& room, Value value, Combine& combine, Seed seed, Total& total) {
    if constexpr (Block::warps == 1) {
      // CUB has this barrier, and a program may count on it.
      if constexpr (!Rakes) Block::sync();
      return in_first_warp<Block::threads>(value, combine, seed, total);
    } else if constexpr (Rakes) {
      Value& cell = *Layout::PlacementPtr(room.grid, Block::rank());
      cell = value;
      scan_cells(room, value, combine, seed, total);
      return cell;
    } else {
      Value& cell = *Layout::PlacementPtr(room.grid, Block::warp());
      const Value inclusive = Warp::scanned(value, combine);
      Value in_warp = Warp::earlier(inclusive, 1);
      const bool ends_the_block = Block::threads % 32 != 0 && Block::rank() == Block::threads - 1;
      if (Warp::rank() == 31 || ends_the_block) cell = inclusive;
      scan_cells(room, value, combine, seed, total);
      Value of_warp = cell;
      if (Warp::rank() == 0) return of_warp;
      if (is_seeded<Seed> || Block::warp() > 0) in_warp = combine(of_warp, in_warp);
      return in_warp;
    }
  }

 private:
  // Between two barriers, puts in each cell what comes before it.
  template <class Combine, class Seed, class Total>
  __device__ static void scan_cells(Room& room, Value spare, Combine& combine, Seed seed,
                                    Total& total) {
    Block::sync();
    if (Block::is_first_wavefront()) {
      const int segment = Block::rank();
      const Value own = raked<Layout>(room.grid, segment, spare, combine, WholeTile());
      const Value prefix = in_first_warp<Layout::RAKING_THREADS>(own, combine, seed, total);
      if (segment < Layout::RAKING_THREADS) {
        Value* cells = Layout::RakingPtr(room.grid, segment);
        scan_items<false, Layout::SEGMENT_LENGTH>(cells, cells, length_of<Layout>(segment), combine,
                                                  prefix, is_seeded<Seed> || segment > 0);
      }
      if constexpr (is_wanted<Total>) {
        if (segment == 0) room.total[0] = total;
      }
    }
    Block::sync();
    if constexpr (is_wanted<Total>) total = room.total[0];
  }

  template <int Lanes, class Combine, class Seed, class Total>
  __device__ static Value in_first_warp(Value value, Combine& combine, Seed seed, Total& total) {
    const Value inclusive = Warp::template scanned<Lanes>(value, combine);
    if constexpr (is_wanted<Total>) total = Warp::of_rank(inclusive, Lanes - 1);
    Value exclusive = Warp::earlier(inclusive, 1);
    if constexpr (is_seeded<Seed>) {
      Value first = value_of<Lanes>(seed, inclusive);
      if (Warp::rank() == 0) return first;
      exclusive = combine(first, exclusive);
    }
    return exclusive;
  }

  template <int Lanes>
  __device__ static Value value_of(Initial<Value> seed, Value) {
    return seed.value;
  }
  // The whole first warp calls back, and its first lane's answer counts.
  template <int Lanes, class Callback>
  __device__ static Value value_of(CalledBack<Callback> seed, Value inclusive) {
    Value answer = Warp::of_rank(inclusive, Lanes - 1);
    if (Block::warps == 1 || Block::rank() < 32) answer = seed.callback(answer);
    return Warp::of_rank(answer, 0);
  }
};

}  // namespace details

template <class Value, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1,
          int Z = 1, int = 0>
class BlockScan {
  using Block = details::Block<X, Y, Z>;
  using Prefixes = details::Prefixes<Value, Block, Algorithm != BLOCK_SCAN_WARP_SCANS>;
  using Initial = details::Initial<Value>;
  using Unseeded = details::Unseeded;

 public:
  struct TempStorage : Prefixes::Room {};
  __device__ BlockScan() : room(details::private_room<TempStorage>()) {}
  __device__ BlockScan(TempStorage& room) : room(room) {}

  // A thread has one item or an array. `of_sums` is the seed of a sum.
#define DCUFORGE_SCANS(Kind, is_inclusive, of_sums, Input, Output, ...)                     \
  template <__VA_ARGS__, class Combine>                                                     \
  __device__ void Kind##Scan(Input, Output, Combine combine) {                              \
    scan<is_inclusive>(input, output, combine, Unseeded());                                 \
  }                                                                                         \
  template <__VA_ARGS__, class Combine>                                                     \
  __device__ void Kind##Scan(Input, Output, Combine combine, Value& total) {                \
    scan<is_inclusive>(input, output, combine, Unseeded(), total);                          \
  }                                                                                         \
  template <__VA_ARGS__, class Combine>                                                     \
  __device__ void Kind##Scan(Input, Output, Value initial, Combine combine) {               \
    scan<is_inclusive>(input, output, combine, Initial{initial});                           \
  }                                                                                         \
  template <__VA_ARGS__, class Combine>                                                     \
  __device__ void Kind##Scan(Input, Output, Value initial, Combine combine, Value& total) { \
    scan<is_inclusive>(input, output, combine, Initial{initial}, total);                    \
  }                                                                                         \
  template <__VA_ARGS__, class Combine, class Callback>                                     \
  __device__ void Kind##Scan(Input, Output, Combine combine, Callback& callback) {          \
    scan<is_inclusive>(input, output, combine, details::CalledBack<Callback>{callback});    \
  }                                                                                         \
  template <__VA_ARGS__>                                                                    \
  __device__ void Kind##Sum(Input, Output) {                                                \
    scan<is_inclusive>(input, output, Sum(), of_sums);                                      \
  }                                                                                         \
  template <__VA_ARGS__>                                                                    \
  __device__ void Kind##Sum(Input, Output, Value& total) {                                  \
    scan<is_inclusive>(input, output, Sum(), of_sums, total);                               \
  }                                                                                         \
  template <__VA_ARGS__, class Callback>                                                    \
  __device__ void Kind##Sum(Input, Output, Callback& callback) {                            \
    scan<is_inclusive>(input, output, Sum(), details::CalledBack<Callback>{callback});      \
  }
#define DCUFORGE_BOTH_SCANS(...)                           \
  DCUFORGE_SCANS(Inclusive, true, Unseeded(), __VA_ARGS__) \
  DCUFORGE_SCANS(Exclusive, false, Initial{Value{}}, __VA_ARGS__)
  DCUFORGE_BOTH_SCANS(Value input, Value& output, int = 1)
  DCUFORGE_BOTH_SCANS(const Value (&input)[Items], Value (&output)[Items], int Items)
#undef DCUFORGE_BOTH_SCANS
#undef DCUFORGE_SCANS

 private:
  TempStorage& room;

  template <bool IsInclusive, class Combine, class Seed, class Total = details::NoTotal>
  __device__ void scan(Value input, Value& output, Combine combine, Seed seed, Total&& total = {}) {
    Value items[] = {input};
    scan<IsInclusive>(items, items, combine, seed, total);
    output = items[0];
  }

  template <bool IsInclusive, int Items, class Combine, class Seed, class Total = details::NoTotal>
  __device__ void scan(const Value (&input)[Items], Value (&output)[Items], Combine combine,
                       Seed seed, Total&& total = {}) {
    Value own = input[0];
#pragma unroll
    for (int item = 1; item < Items; ++item) own = combine(own, input[item]);
    const Value prefix = Prefixes::of(room, own, combine, seed, total);
    details::scan_items<IsInclusive, Items>(input, output, Items, combine, prefix,
                                            details::is_seeded<Seed> || Block::rank() > 0);
  }
};

}  // namespace DCUFORGE_CUB
