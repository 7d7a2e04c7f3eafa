// CUB's loads and stores of a tile, by a block, by a warp, or by each thread alone.
#pragma once
#include <dcuforge/cuda/cub/exchanges.h>

namespace DCUFORGE_CUB {

namespace details {

template <class Input, class Value, int Items, class Count = WholeTile>
DCUFORGE_DEVICE void load(Strided place, Input input, Value (&items)[Items], Count count = {}) {
#pragma unroll
  for (int item = 0; item < Items; ++item)
    if (is_valid(place(item), count)) items[item] = input[place(item)];
}

template <class Input, class Value, int Items, class Default>
DCUFORGE_DEVICE void load(Strided place, Input input, Value (&items)[Items], int count,
                          Default past_the_end) {
#pragma unroll
  for (int item = 0; item < Items; ++item) items[item] = past_the_end;
  details::load(place, input, items, count);
}

template <class Output, class Value, int Items, class Count = WholeTile>
DCUFORGE_DEVICE void store(Strided place, Output output, Value (&items)[Items], Count count = {}) {
#pragma unroll
  for (int item = 0; item < Items; ++item)
    if (is_valid(place(item), count)) output[place(item)] = items[item];
}

// In the order of CUB's algorithms. The compiler makes vectors of a thread's run by itself.
enum class Route { direct, striped, vectorized, transposed, by_warps, by_warps_in_slices };

// What loads and stores have in common. Each `Owner` has its own private storage.
template <class Owner, class Value, class Team, int Items, Route Way>
class Transfer {
 protected:
  static constexpr bool is_transposed = Way >= Route::transposed;
  // CUB itself transposes by warps only where they are whole.
  static constexpr bool is_by_warps = Way >= Route::by_warps && Team::threads % 32 == 0;
  using Transposer = Exchange<Value, Team, Items, Way == Route::by_warps_in_slices>;

 public:
  struct TempStorage
      : std::conditional_t<is_transposed, typename Transposer::TempStorage, NullType> {};
  __device__ Transfer() : room(private_room<TempStorage>()) {}
  __device__ Transfer(TempStorage& room) : room(room) {}

 protected:
  TempStorage& room;

  __device__ static Strided in_memory() {
    if (is_by_warps) return warp_striped(Team::rank(), Items);
    if (is_transposed || Way == Route::striped) return striped(Team::rank(), Team::threads);
    return blocked(Team::rank(), Items);
  }
};

template <class Value, class Team, int Items, Route Way>
struct Loader : Transfer<Loader<Value, Team, Items, Way>, Value, Team, Items, Way> {
  using Base = Transfer<Loader, Value, Team, Items, Way>;
  using Base::Base;

  // After the items may come their count, and a value for those past it.
  template <class Input, class... Bounds>
  __device__ void Load(Input input, Value (&items)[Items], Bounds... bounds) {
    details::load(Base::in_memory(), input, items, bounds...);
    if constexpr (Base::is_by_warps) {
      typename Base::Transposer(this->room).WarpStripedToBlocked(items);
    } else if constexpr (Base::is_transposed) {
      typename Base::Transposer(this->room).StripedToBlocked(items);
    }
  }
};

template <class Value, class Team, int Items, Route Way>
struct Storer : Transfer<Storer<Value, Team, Items, Way>, Value, Team, Items, Way> {
  using Base = Transfer<Storer, Value, Team, Items, Way>;
  using Base::Base;

  template <class Output, class... Count>
  __device__ void Store(Output output, Value (&items)[Items], Count... count) {
    if constexpr (Base::is_by_warps) {
      typename Base::Transposer(this->room).BlockedToWarpStriped(items);
    } else if constexpr (Base::is_transposed) {
      typename Base::Transposer(this->room).BlockedToStriped(items);
    }
    // CUB has this barrier, and a program may count on it.
    if constexpr (Base::is_transposed && sizeof...(Count) > 0) Team::sync();
    details::store(Base::in_memory(), output, items, count...);
  }
};

}  // namespace details

#define DCUFORGE_DIRECT(Arrangement, place, ...)                                               \
  template <__VA_ARGS__, int Items, class Input, class... Bounds>                              \
  DCUFORGE_DEVICE void LoadDirect##Arrangement(int rank, Input input, Value(&items)[Items],    \
                                               Bounds... bounds) {                             \
    details::load(details::place, input, items, bounds...);                                    \
  }                                                                                            \
  template <__VA_ARGS__, int Items, class Output, class... Count>                              \
  DCUFORGE_DEVICE void StoreDirect##Arrangement(int rank, Output output, Value(&items)[Items], \
                                                Count... count) {                              \
    details::store(details::place, output, items, count...);                                   \
  }
DCUFORGE_DIRECT(Blocked, blocked(rank, Items), class Value)
DCUFORGE_DIRECT(BlockedVectorized, blocked(rank, Items), class Value)
DCUFORGE_DIRECT(Striped, striped(rank, Threads), int Threads, class Value)
DCUFORGE_DIRECT(WarpStriped, warp_striped(rank, Items), class Value)
#undef DCUFORGE_DIRECT

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED,
};

template <class Value, int X, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT,
          int Y = 1, int Z = 1, int = 0>
struct BlockLoad
    : details::Loader<Value, details::Block<X, Y, Z>, Items, details::Route(Algorithm)> {
  using BlockLoad::Loader::Loader;
};

enum WarpLoadAlgorithm {
  WARP_LOAD_DIRECT,
  WARP_LOAD_STRIPED,
  WARP_LOAD_VECTORIZE,
  WARP_LOAD_TRANSPOSE
};

template <class Value, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT, int Lanes = 32,
          int = 0>
struct WarpLoad
    : details::Loader<Value, details::LogicalWarp<Lanes>, Items, details::Route(Algorithm)> {
  using WarpLoad::Loader::Loader;
};

enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED,
};

template <class Value, int X, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT,
          int Y = 1, int Z = 1, int = 0>
struct BlockStore
    : details::Storer<Value, details::Block<X, Y, Z>, Items, details::Route(Algorithm)> {
  using BlockStore::Storer::Storer;
};

enum WarpStoreAlgorithm {
  WARP_STORE_DIRECT,
  WARP_STORE_STRIPED,
  WARP_STORE_VECTORIZE,
  WARP_STORE_TRANSPOSE
};

template <class Value, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT, int Lanes = 32,
          int = 0>
struct WarpStore
    : details::Storer<Value, details::LogicalWarp<Lanes>, Items, details::Route(Algorithm)> {
  using WarpStore::Storer::Storer;
};

}  // namespace DCUFORGE_CUB
