#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

extern "C" __global__ void layer_reduction(unsigned* words) {
  unsigned total = words[threadIdx.x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    total += __shfl_down_sync(0xffffffff, total, distance);
  words[threadIdx.x] = total;
}

extern "C" __global__ void layer_vote(unsigned* words) {
  words[threadIdx.x] = __ballot_sync(0xffffffff, words[threadIdx.x] & 1);
}

extern "C" __global__ void layer_scan(unsigned* words) {
  const auto tile =
      cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  words[threadIdx.x] = cooperative_groups::inclusive_scan(tile, words[threadIdx.x]);
}
