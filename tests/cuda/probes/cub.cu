// CUB's warps, which have 32 lanes, alone and beside its blocks.
#include <cub/cub.cuh>

#include "probe.h"

struct Largest {
  __device__ unsigned operator()(unsigned left, unsigned right) const {
    return left > right ? left : right;
  }
};
struct Ascending {
  __device__ bool operator()(unsigned left, unsigned right) const { return left < right; }
};

#define IN_LANE_0(...) see(#__VA_ARGS__, (__VA_ARGS__) * u64(rank % 32 == 0)), __syncwarp()

PROBE(cub_warps) {
  const unsigned warp = rank / warpSize;
  using WarpReduce = cub::WarpReduce<unsigned>;
  __shared__ WarpReduce::TempStorage for_reduce[4];
  IN_LANE_0(WarpReduce(for_reduce[warp]).Sum(a));
  IN_LANE_0(WarpReduce(for_reduce[warp]).Sum(c, 20));
  IN_LANE_0(WarpReduce(for_reduce[warp]).Reduce(c, Largest()));
  IN_LANE_0(WarpReduce(for_reduce[warp]).Reduce(c, cuda::minimum<>()));
  SEE(cuda::maximum<int>()(a, b)), SEE(cuda::maximum<>()(a, lb)), SEE(cuda::std::plus<>()(a, b));
  const bool is_head = c % 4 == 0 || rank % 32 == 0;
  SEE(WarpReduce(for_reduce[warp]).HeadSegmentedSum(a, is_head) * is_head);

  using WarpScan = cub::WarpScan<unsigned>;
  __shared__ WarpScan::TempStorage for_scan[4];
  unsigned result, total;
  WarpScan(for_scan[warp]).InclusiveSum(a, result, total);
  SEE(result), SEE(total);
  WarpScan(for_scan[warp]).ExclusiveSum(c, result);
  SEE(result), SEE(WarpScan(for_scan[warp]).Broadcast(c, 5));

  unsigned items[2] = {a, c};
  __shared__ cub::WarpMergeSort<unsigned, 2>::TempStorage for_sort[4];
  cub::WarpMergeSort<unsigned, 2>(for_sort[warp]).Sort(items, Ascending());
  SEE(items[0]), SEE(items[1]);
  __shared__ cub::WarpExchange<unsigned, 2>::TempStorage for_exchange[4];
  cub::WarpExchange<unsigned, 2>(for_exchange[warp]).BlockedToStriped(items, items);
  SEE(items[0]), SEE(items[1]);
  __shared__ cub::WarpStore<unsigned, 2, cub::WARP_STORE_STRIPED>::TempStorage for_store[4];
  cub::WarpStore<unsigned, 2, cub::WARP_STORE_STRIPED>(for_store[warp])
      .Store(block_words() + warp * 64, items);
  __syncwarp();
  __shared__ cub::WarpLoad<unsigned, 2>::TempStorage for_load[4];
  cub::WarpLoad<unsigned, 2>(for_load[warp]).Load(block_words() + warp * 64, items);
  SEE(items[0]), SEE(items[1]);

  SEE(cub::ShuffleUp<32>(a, 2, 4, 0xffffffff)), SEE(cub::ShuffleDown<16>(la, 3, 12, 0xffffffff));
  SEE(cub::ShuffleIndex<32>(a, 7, 0xffffffff)), SEE(cub::WarpMask<8>(rank % 32 / 8)),
      SEE(cub::WarpMask<32>(0));
}

PROBE(cub_blocks) {
  using namespace cub;
  __shared__ BlockReduce<unsigned, 128>::TempStorage for_reduce;
  __shared__ BlockScan<unsigned, 128>::TempStorage for_scan;
  __shared__ WarpReduce<unsigned>::TempStorage for_warps[4];
  const unsigned of_warp =
      __shfl_sync(0xffffffff, WarpReduce<unsigned>(for_warps[rank / 32]).Sum(a), 0);
  SEE(BlockReduce<unsigned, 128>(for_reduce).Sum(of_warp + c) * (rank == 0));
  unsigned before;
  BlockScan<unsigned, 128>(for_scan).ExclusiveSum(of_warp + c, before);
  SEE(__shfl_down_sync(0xffffffff, before, 1));
}
