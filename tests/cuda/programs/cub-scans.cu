// CUB's reductions and scans of a block, for blocks of many shapes.
#include "checksums.h"
#include <cub/cub.cuh>
using namespace cub;

// Associative, and not commutative: the composition of two maps x -> x * low + high.
struct Compose {
  __device__ unsigned operator()(unsigned f, unsigned g) const {
    return (f * g & 0xffff) | ((f >> 16) * (g & 0xffff) + (g >> 16)) << 16;
  }
};
// Only the first thread's answer counts.
struct Running {
  unsigned prefix;
  __device__ unsigned operator()(unsigned total) {
    const unsigned before = prefix;
    prefix = Compose()(prefix, total);
    return before + rank_in_block();
  }
};

template <BlockReduceAlgorithm Reducing, BlockScanAlgorithm Scanning, int X, int Y, int Z>
__global__ void __launch_bounds__(X* Y* Z) collect() {
  using Reduce = BlockReduce<unsigned, X, Reducing, Y, Z>;
  using Scan = BlockScan<unsigned, X, Scanning, Y, Z>;
  __shared__ union {
    typename Reduce::TempStorage reduce;
    typename Scan::TempStorage scan;
  } room;
  const int rank = rank_in_block();
  unsigned items[3], scanned[3], one, total;
  fill(items);
  for (unsigned& item : items) item |= 1;

  total = Reduce(room.reduce).Reduce(items, Compose());
  if (rank == 0) see(0, total);
  for (int count = 1; count <= X * Y * Z; count += 1 + count / 2) {
    __syncthreads();
    total = Reduce(room.reduce).Reduce(items[0], Compose(), count);
    if (rank == 0) see(1, total, count);
  }
  // The order of the additions shows in the last bits.
  const float sum = BlockReduce<float, X, Reducing, Y, Z>().Sum(float(items[1]));
  if (rank == 0) see(2, __float_as_uint(sum));

  Scan(room.scan).InclusiveScan(items[0], one, Compose(), total);
  see(3, one), see(4, total);
  __syncthreads();
  Scan(room.scan).ExclusiveScan(items, scanned, 0x50003u, Compose(), total);
  see(5, scanned), see(6, total);
  __syncthreads();
  Scan(room.scan).ExclusiveSum(items[2], one);
  see(7, one);
  Running running{0x70005u};
#pragma unroll 1
  for (int tile = 0; tile < 3; ++tile) {
    // Raking needs no barrier between scans, and programs leave it out.
    if (tile == 0 || Scanning == BLOCK_SCAN_WARP_SCANS) __syncthreads();
    Scan(room.scan).InclusiveScan(items, items, Compose(), running);
    see(8, items);
  }
  if (rank == 0) see(9, running.prefix);
}

// It is made for more threads than the block has.
__global__ void partial() {
  const unsigned total = BlockReduce<unsigned, 1024>().Sum(mixed(threadIdx.x), blockDim.x);
  if (threadIdx.x == 0) see(0, total);
}

// A scan from the end, as programs build it on CUB's layout. The raking threads are one warp.
template <int Threads>
__global__ void backwards() {
  using Layout = BlockRakingLayout<unsigned, Threads>;
  constexpr int rakers = Layout::RAKING_THREADS, length = Layout::SEGMENT_LENGTH;
  __shared__ typename Layout::TempStorage room;
  unsigned* own = Layout::PlacementPtr(room, threadIdx.x);
  *own = mixed(threadIdx.x);
  see(0, own - Layout::RakingPtr(room, 0)), see(1, sizeof room + Layout::UNGUARDED);
  __syncthreads();
  if (threadIdx.x >= rakers) return;
  unsigned sum = 0;
  for (int item = 0; item < length; ++item) sum += Layout::RakingPtr(room, threadIdx.x)[item];
  for (int step = 1; step < rakers; step *= 2) {
    const unsigned later = ShuffleDown<rakers>(sum, step, rakers - 1, WarpMask<rakers>(0));
    if (threadIdx.x + step < rakers) sum += later;
  }
  see(2, sum);
}

template <int X, int Y = 1, int Z = 1>
void by_warps() {
  print_checksums("warps", collect<BLOCK_REDUCE_WARP_REDUCTIONS, BLOCK_SCAN_WARP_SCANS, X, Y, Z>,
                  dim3(X, Y, Z));
}
template <int X, int Y = 1, int Z = 1>
void by_raking() {
  print_checksums("raking", collect<BLOCK_REDUCE_RAKING, BLOCK_SCAN_RAKING, X, Y, Z>,
                  dim3(X, Y, Z));
}

int main() {
  by_warps<7>(), by_warps<96>(), by_warps<5, 5, 4>(), by_warps<1024>();
  by_raking<32>(), by_raking<48>(), by_raking<101>(), by_raking<32, 8>();
  print_checksums("partial", partial, 96), print_checksums("partial", partial, 100);
  print_checksums("backwards", backwards<96>, 96);
  print_checksums("backwards", backwards<128>, 128);
}
