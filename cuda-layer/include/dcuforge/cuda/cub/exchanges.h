// The arrangements of a tile's items over threads, and CUB's exchanges between them.
#pragma once
#include <dcuforge/cuda/cub/teams.h>

namespace DCUFORGE_CUB {

namespace details {

// An arrangement gives the place in the tile of one of the thread's items.
struct Strided {
  int first, stride;
  __device__ int operator()(int item) const { return first + item * stride; }
};
DCUFORGE_DEVICE Strided blocked(int rank, int items) { return {rank * items, 1}; }
DCUFORGE_DEVICE Strided striped(int rank, int threads) { return {rank, threads}; }
// Each warp has a run of the items, striped over its lanes.
DCUFORGE_DEVICE Strided warp_striped(int rank, int items, int lanes = 32) {
  return {(rank & ~31) * items + (rank & 31), lanes};
}

// With slices, the storage holds one warp's items, and the tile goes through it in parts.
template <class Value, class Team, int Items, bool IsSliced = false>
class Exchange {
  static constexpr int tile = Team::threads * Items;
  static constexpr int slice = IsSliced ? lesser(tile, 32 * Items) : tile;
  // Against conflicts between banks.
  static constexpr bool is_padded = Items > 4 && is_power_of_two(Items);

 public:
  struct alignas(16) alignas(Value) TempStorage {
    Cells<Value, slice + (is_padded ? slice / 32 : 0)> cells;
  };
  __device__ Exchange() : room(private_room<TempStorage>()) {}
  __device__ Exchange(TempStorage& room) : room(room) {}

#define DCUFORGE_EXCHANGE(name, Among, from, to)                    \
  template <class Output>                                           \
  __device__ void name(const Value* input, Output* output) {        \
    move<Among>(input, from, output, to, [](int) { return true; }); \
  }                                                                 \
  __device__ void name(Value* items) { name(items, items); }
  DCUFORGE_EXCHANGE(BlockedToStriped, Team, as_blocked(), as_striped())
  DCUFORGE_EXCHANGE(StripedToBlocked, Team, as_striped(), as_blocked())
  DCUFORGE_EXCHANGE(BlockedToWarpStriped, Warp, as_blocked(), as_warp_striped())
  DCUFORGE_EXCHANGE(WarpStripedToBlocked, Warp, as_warp_striped(), as_blocked())
#undef DCUFORGE_EXCHANGE

#define DCUFORGE_SCATTER(name, to)                                              \
  template <class Output, class Rank>                                           \
  __device__ void name(const Value* input, Output* output, const Rank* ranks) { \
    move<Team>(input, as_ranked(ranks), output, to, [](int) { return true; });  \
  }                                                                             \
  template <class Rank>                                                         \
  __device__ void name(Value* items, const Rank* ranks) {                       \
    name(items, items, ranks);                                                  \
  }
  DCUFORGE_SCATTER(ScatterToBlocked, as_blocked())
  DCUFORGE_SCATTER(ScatterToStriped, as_striped())
#undef DCUFORGE_SCATTER

  template <class Output, class Rank>
  __device__ void ScatterToStripedGuarded(const Value* input, Output* output, const Rank* ranks) {
    scatter_some(input, output, ranks, [=](int item) { return ranks[item] >= 0; });
  }
  template <class Rank>
  __device__ void ScatterToStripedGuarded(Value* items, const Rank* ranks) {
    ScatterToStripedGuarded(items, items, ranks);
  }
  template <class Output, class Rank, class Flag>
  __device__ void ScatterToStripedFlagged(const Value* input, Output* output, const Rank* ranks,
                                          const Flag* flags) {
    scatter_some(input, output, ranks, [=](int item) { return bool(flags[item]); });
  }
  template <class Rank, class Flag>
  __device__ void ScatterToStripedFlagged(Value* items, const Rank* ranks, const Flag* flags) {
    ScatterToStripedFlagged(items, items, ranks, flags);
  }

 private:
  using Warp = LogicalWarp<lesser(Team::threads, 32)>;
  TempStorage& room;

  __device__ static Strided as_blocked() { return blocked(Team::rank(), Items); }
  __device__ static Strided as_striped() { return striped(Team::rank(), Team::threads); }
  __device__ static Strided as_warp_striped() {
    const int lanes_left = Team::threads - (Team::rank() & ~31);
    return warp_striped(Team::rank(), Items, Team::threads % 32 ? lesser(lanes_left, 32) : 32);
  }
  template <class Rank>
  __device__ static auto as_ranked(const Rank* ranks) {
    return [=](int item) { return int(ranks[item]); };
  }

  __device__ Value& cell(unsigned place) {
    return room.cells[place + (is_padded ? place / 32 : 0)];
  }

  // CUB leaves undefined the places that get no item. Here they are filled, since they are read.
  template <class Output, class Rank, class IsSent>
  __device__ void scatter_some(const Value* input, Output* output, const Rank* ranks,
                               IsSent is_sent) {
    for (int place = Team::rank(); place < slice; place += Team::threads) cell(place) = input[0];
    Team::sync();
    move<Team>(input, as_ranked(ranks), output, as_striped(), is_sent);
  }

  // No item leaves the threads of `Among`.
  template <class Among, class From, class Output, class To, class IsSent>
  __device__ void move(const Value* input, From from, Output* output, To to, IsSent is_sent) {
    if constexpr (slice == tile) {
#pragma unroll
      for (int item = 0; item < Items; ++item)
        if (is_sent(item)) cell(from(item)) = input[item];
      Among::sync();
#pragma unroll
      for (int item = 0; item < Items; ++item) output[item] = cell(to(item));
      // Programs count on a warp's lanes to stay in step up to its next exchange.
      if constexpr (std::is_same<Among, Warp>::value) Warp::sync();
    } else {
      move_in_slices(input, from, output, to, is_sent);
    }
  }

  template <class From, class Output, class To, class IsSent>
  __device__ void move_in_slices(const Value* input, From from, Output* output, To to,
                                 IsSent is_sent) {
    Value moved[Items];
    for (int first = 0; first < tile; first += slice) {
      const auto is_in_slice = [=](int place) { return unsigned(place - first) < slice; };
      Team::sync();
#pragma unroll
      for (int item = 0; item < Items; ++item)
        if (is_sent(item) && is_in_slice(from(item))) cell(from(item) - first) = input[item];
      Team::sync();
#pragma unroll
      for (int item = 0; item < Items; ++item)
        if (is_in_slice(to(item))) moved[item] = cell(to(item) - first);
    }
#pragma unroll
    for (int item = 0; item < Items; ++item) output[item] = moved[item];
  }
};

}  // namespace details

template <class Value, int X, int Items, bool IsSliced = false, int Y = 1, int Z = 1, int = 0>
class BlockExchange : public details::Exchange<Value, details::Block<X, Y, Z>, Items, IsSliced> {
 public:
  using details::Exchange<Value, details::Block<X, Y, Z>, Items, IsSliced>::Exchange;
};

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class Value, int Items, int Lanes = 32, int = 0, int = WARP_EXCHANGE_SMEM>
class WarpExchange : public details::Exchange<Value, details::LogicalWarp<Lanes>, Items> {
  using Base = details::Exchange<Value, details::LogicalWarp<Lanes>, Items>;

 public:
  __device__ WarpExchange(typename Base::TempStorage& room) : Base(room) {}
};

}  // namespace DCUFORGE_CUB
