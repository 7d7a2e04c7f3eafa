// What shows the width of CUB's warp: striped layouts, the raking layout and odd logical warps.
#include "case.h"
#include <cub/cub.cuh>
using namespace cub;
// Associative, and not commutative: the composition of two maps x -> x * low + high.
struct Compose {
  __device__ unsigned operator()(unsigned f, unsigned g) const {
    return (f * g & 0xffff) | ((f >> 16) * (g & 0xffff) + (g >> 16)) << 16;
  }
};
__global__ void kernel(const unsigned* in, unsigned* out) {
  const int rank = threadIdx.x, warp = rank / 32, lane = rank % 32;
  unsigned items[3], moved[3];
  LoadDirectWarpStriped(rank, in, items, 350, 7u);
  OUT(0) = items[0] + 3 * items[1] + 5 * items[2];
  __shared__ BlockExchange<unsigned, 128, 3>::TempStorage for_exchange;
  BlockExchange<unsigned, 128, 3>(for_exchange).WarpStripedToBlocked(items, moved);
  __syncthreads();
  OUT(1) = moved[0] + 3 * moved[1] + 5 * moved[2];
  BlockExchange<unsigned, 128, 3>(for_exchange).BlockedToWarpStriped(items, moved);
  __shared__ unsigned stored[384];
  StoreDirectWarpStriped(rank, stored, moved);
  __syncthreads();
  OUT(2) = stored[rank] + 3 * stored[rank + 128] + 5 * stored[rank + 256];
  using Layout = BlockRakingLayout<int, 128>;
  OUT(3) = Layout::RAKING_THREADS << 16 | Layout::SEGMENT_LENGTH << 8 | Layout::GRID_ELEMENTS;

  __shared__ WarpReduce<unsigned, 20>::TempStorage for_odd[4];
  if (lane < 20) {
    const unsigned sum = WarpReduce<unsigned, 20>(for_odd[warp]).Sum(in[rank]);
    if (lane == 0) OUT(4) = sum;
  }
  __shared__ WarpScan<unsigned, 8>::TempStorage for_scan[16];
  unsigned total;
  WarpScan<unsigned, 8>(for_scan[rank / 8])
      .ExclusiveScan(in[rank] | 1, OUT(5), 0x50003u, Compose(), total);
  OUT(6) = total;
  __shared__ WarpReduce<unsigned>::TempStorage for_tails[4];
  const unsigned part = WarpReduce<unsigned>(for_tails[warp])
                            .TailSegmentedReduce(in[rank] | 1, lane % 7 == 6, Compose());
  if (lane % 7 == 0) OUT(7) = part;
}
