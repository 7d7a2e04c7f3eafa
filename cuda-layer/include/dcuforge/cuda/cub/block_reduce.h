// CUB's BlockReduce. Only the first thread gets the result.
#pragma once
#include <dcuforge/cuda/cub/raking.h>

namespace DCUFORGE_CUB {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
};

template <class Value, int X, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS,
          int Y = 1, int Z = 1, int = 0>
class BlockReduce {
  using Block = details::Block<X, Y, Z>;
  using Warp = typename Block::Warp;
  using Layout = BlockRakingLayout<Value, Block::threads>;
  static constexpr bool rakes = Algorithm != BLOCK_REDUCE_WARP_REDUCTIONS && Block::warps > 1;

 public:
  struct TempStorage : std::conditional_t<rakes, typename Layout::TempStorage,
                                          details::Cells<Value, Block::warps>> {};
  __device__ BlockReduce() : room(details::private_room<TempStorage>()) {}
  __device__ BlockReduce(TempStorage& room) : room(room) {}

  template <class Combine>
  __device__ Value Reduce(Value value, Combine combine) {
    return reduced(value, combine, details::WholeTile());
  }
  template <class Combine>
  __device__ Value Reduce(Value value, Combine combine, int count) {
    return reduced(value, combine, details::lesser(count, Block::threads));
  }
  template <int Items, class Combine>
  __device__ Value Reduce(const Value (&items)[Items], Combine combine) {
    return Reduce(Value(DCUFORGE_CUB::ThreadReduce(items, combine)), combine);
  }

  __device__ Value Sum(Value value) { return Reduce(value, DCUFORGE_CUB::Sum()); }
  __device__ Value Sum(Value value, int count) { return Reduce(value, DCUFORGE_CUB::Sum(), count); }
  template <int Items>
  __device__ Value Sum(const Value (&items)[Items]) {
    return Reduce(items, DCUFORGE_CUB::Sum());
  }

 private:
  TempStorage& room;

  template <class Combine, class Count>
  __device__ Value reduced(Value value, Combine& combine, Count count) {
    if constexpr (rakes) {
      return by_raking(value, combine, count);
    } else {
      return by_warps(value, combine, count);
    }
  }

  template <class Combine, class Count>
  __device__ Value by_raking(Value value, Combine& combine, Count count) {
    *Layout::PlacementPtr(room, Block::rank()) = value;
    Block::sync();
    if (!Block::is_first_wavefront()) return value;
    value = details::raked<Layout>(room, Block::rank(), value, combine, count);
    return of_warp<Count>(value, combine, segments_of(count));
  }

  template <class Combine, class Count>
  __device__ Value by_warps(Value value, Combine& combine, Count count) {
    value = of_warp<Count>(value, combine, lanes_of(count));
    if (Block::warps > 1 && Warp::rank() == 0) room[Block::warp()] = value;
    // Raking in one warp has no barrier in CUB, so a larger block may leave it to one warp.
    if constexpr (Algorithm == BLOCK_REDUCE_WARP_REDUCTIONS) Block::sync();
    if (Block::rank() != 0) return value;
#pragma unroll
    for (int warp = 1; warp < Block::warps; ++warp) {
      if (!details::is_valid(warp * 32, count)) break;
      value = combine(value, room[warp]);
    }
    return value;
  }

  // How many lanes of this warp have a value.
  __device__ static int lanes_of(int count) { return count - Block::warp() * 32; }
  __device__ static int lanes_of(details::WholeTile) {
    return Block::threads % 32 == 0 ? 32 : lanes_of(Block::threads);
  }
  __device__ static int segments_of(int count) {
    return (count + Layout::SEGMENT_LENGTH - 1) / Layout::SEGMENT_LENGTH;
  }
  __device__ static int segments_of(details::WholeTile) { return Layout::RAKING_THREADS; }

  // For the first lane. Its result takes in nothing from beyond a whole warp, and to add what is
  // there does the other lanes no harm.
  template <class Count, class Combine>
  __device__ static Value of_warp(Value value, Combine& combine, int lanes) {
    constexpr bool is_whole =
        std::is_same<Count, details::WholeTile>::value && Block::threads % 32 == 0;
    if constexpr (is_whole && std::is_arithmetic<Value>::value &&
                  std::is_same<Combine, DCUFORGE_CUB::Sum>::value) {
      return Warp::reduced(value, combine, details::WholeTile());
    } else {
      return Warp::reduced(value, combine, details::lesser(lanes, 32));
    }
  }
};

}  // namespace DCUFORGE_CUB
