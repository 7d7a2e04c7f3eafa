#include "case.h"
#include <cub/cub.cuh>
struct Largest {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};
__global__ void kernel(const unsigned* in, unsigned* out) {
  typedef cub::BlockReduce<unsigned, 128> Reduce;
  typedef cub::BlockScan<unsigned, 128, cub::BLOCK_SCAN_WARP_SCANS> Scan;
  typedef cub::BlockRadixSort<unsigned, 128, 2> Sort;
  typedef cub::BlockLoad<unsigned, 128, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
  typedef cub::WarpScan<int> WarpScan;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
    Sort::TempStorage sort;
    Load::TempStorage load;
  } room;
  __shared__ WarpScan::TempStorage warps[4];
  __shared__ cub::WarpReduce<int>::TempStorage sums[4];
  unsigned total = Reduce(room.reduce).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) OUT(0) = total;
  __syncthreads();
  Scan(room.scan).ExclusiveSum(in[threadIdx.x], OUT(1));
  __syncthreads();
  unsigned keys[2];
  Load(room.load).Load(in, keys);
  __syncthreads();
  Sort(room.sort).Sort(keys);
  OUT(2) = keys[1];
  int running, whole;
  WarpScan(warps[threadIdx.x / 32]).InclusiveScan(int(in[threadIdx.x]), running, Largest(), whole);
  OUT(3) = running, OUT(4) = whole;
  int part = cub::WarpReduce<int>(sums[threadIdx.x / 32])
                 .HeadSegmentedSum(in[threadIdx.x] & 255, threadIdx.x % 5 == 0);
  if (threadIdx.x % 5 == 0) OUT(5) = part;
  OUT(6) = cub::ShuffleIndex<32>(in[threadIdx.x], 7, 0xffffffff);
  __syncwarp();
  part = cub::WarpReduce<int>(sums[threadIdx.x / 32]).Sum(in[threadIdx.x] & 255, 20);
  if (threadIdx.x % 32 == 0) OUT(7) = part;
}
