// CUB's loads, stores and exchanges of a tile, and what looks at an item's neighbours.
#include "checksums.h"
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>
using namespace cub;

__device__ unsigned memory[1024];

template <class Load, class Store, int Items>
__device__ void transfer(int slot, typename Load::TempStorage& for_load,
                         typename Store::TempStorage& for_store, int first, int count) {
  const int rank = rank_in_block();
  unsigned items[Items];
  for (int item = 0; item < Items; ++item) memory[rank * Items + item] = mixed(rank * 9 + item);
  __syncthreads();
  Load(for_load).Load(memory + first, items, count, 5u);
  see(slot, items);
  __syncthreads();
  fill(items);
  Store(for_store).Store(memory + first, items, count - 3);
  __syncthreads();
  Load(for_load).Load(memory + first, items);
  see(slot, items);
  for (int item = 0; item < Items; ++item) see(slot, memory[rank * Items + item], item);
  __syncthreads();
}

template <int Way, int X, int Y, int Items>
__device__ void by_block() {
  using Load = BlockLoad<unsigned, X, Items, BlockLoadAlgorithm(Way), Y>;
  using Store = BlockStore<unsigned, X, Items, BlockStoreAlgorithm(Way), Y>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } room;
  transfer<Load, Store, Items>(Way, room.load, room.store, 0, X * Y * Items - 41);
}

__global__ void whole_warps() {
  by_block<BLOCK_LOAD_VECTORIZE, 48, 2, 4>(), by_block<BLOCK_LOAD_WARP_TRANSPOSE, 48, 2, 8>();
  by_block<BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, 48, 2, 3>();

  using Load = WarpLoad<unsigned, 3, WARP_LOAD_TRANSPOSE, 16>;
  using Store = WarpStore<unsigned, 3, WARP_STORE_TRANSPOSE, 16>;
  __shared__ Load::TempStorage for_load[6];
  __shared__ Store::TempStorage for_store[6];
  const int team = rank_in_block() / 16;
  transfer<Load, Store, 3>(6, for_load[team], for_store[team], team * 48, 40);
}

__global__ void broken_warp() {
  by_block<BLOCK_LOAD_STRIPED, 25, 4, 2>(), by_block<BLOCK_LOAD_TRANSPOSE, 25, 4, 3>();
}

template <int X, int Y, int Items, bool IsSliced>
__global__ void exchange() {
  using Exchange = BlockExchange<unsigned, X, Items, IsSliced, Y>;
  __shared__ typename Exchange::TempStorage room;
  constexpr int tile = X * Y * Items;
  const int rank = rank_in_block();
  unsigned items[Items], moved[Items];
  int ranks[Items];
  fill(items);
  for (int item = 0; item < Items; ++item) ranks[item] = (rank * Items + item) * 7 % tile;
  const auto settle = [&](int slot) { see(slot, moved), __syncthreads(); };
  Exchange(room).BlockedToStriped(items, moved), settle(0);
  Exchange(room).StripedToBlocked(moved, moved), settle(1);
  Exchange(room).ScatterToBlocked(items, moved, ranks), settle(2);
  if constexpr (X * Y % 32 == 0 || X * Y < 32) {
    Exchange(room).BlockedToWarpStriped(items, moved), settle(3);
    Exchange(room).WarpStripedToBlocked(items, moved), settle(4);
  }
  if constexpr (!IsSliced) {
    for (int& place : ranks) place = place < 30 ? place : -1;
    Exchange(room).ScatterToStripedGuarded(items, moved, ranks);
    for (int item = 0; item < Items; ++item)
      if (item * X * Y + rank < 30) see(5, moved[item], item);
  }
}

struct Differ {
  __device__ bool operator()(unsigned left, unsigned right) const { return left < right; }
};
struct DifferAt {
  __device__ bool operator()(unsigned left, unsigned right, int place) const {
    return left < right || place % 5 == 0;
  }
};
struct Subtract {
  __device__ unsigned operator()(unsigned left, unsigned right) const { return left - 3 * right; }
};

template <int X, int Y>
__global__ void neighbours() {
  unsigned items[3], out[3], edge;
  int heads[3], tails[3];
  fill(items, 9);
  const auto settle = [&](int slot) { see(slot, out), __syncthreads(); };
  BlockDiscontinuity<unsigned, X, Y> flags;
  flags.FlagHeadsAndTails(heads, tails, items, Differ());
  see(0, heads), see(1, tails), __syncthreads();
  flags.FlagHeadsAndTails(heads, 8u, tails, 0u, items, DifferAt());
  see(2, heads), see(3, tails);

  BlockAdjacentDifference<unsigned, X, Y> differences;
  differences.SubtractLeft(items, out, Subtract(), 4u), settle(4);
  differences.SubtractRight(out, out, Subtract()), settle(5);
  differences.SubtractLeftPartialTile(items, out, Subtract(), 50), settle(6);
  differences.SubtractRightPartialTile(items, out, Subtract(), 51), settle(7);

  BlockShuffle<unsigned, X, Y> shuffle;
  shuffle.Offset(items[0], out[0], -35), __syncthreads();
  shuffle.Rotate(items[1], out[1], 33), settle(8);
  shuffle.Up(items, out, edge), see(9, edge), settle(10);
  shuffle.Down(out, out, edge), see(11, edge), settle(12);
}

int main() {
  print_checksums("transfer", whole_warps, dim3(48, 2));
  print_checksums("transfer", broken_warp, dim3(25, 4));
  print_checksums("exchange", exchange<20, 1, 2, false>, 20);
  print_checksums("exchange", exchange<16, 6, 8, false>, dim3(16, 6));
  print_checksums("exchange", exchange<100, 1, 3, false>, 100);
  print_checksums("sliced", exchange<96, 1, 3, true>, 96);
  print_checksums("neighbours", neighbours<25, 4>, dim3(25, 4));
}
