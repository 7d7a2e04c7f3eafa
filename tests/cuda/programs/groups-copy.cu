#include "case.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
using namespace cooperative_groups;
__device__ unsigned sum(thread_group group, unsigned* room, unsigned v) {
  for (int i = group.size() / 2; i > 0; i /= 2) {
    room[group.thread_rank()] = v;
    group.sync();
    if (group.thread_rank() < i) v += room[group.thread_rank() + i];
    group.sync();
  }
  return v;
}
__global__ void kernel(const unsigned* in, unsigned* out) {
  __shared__ unsigned staged[2][128], room[128];
  thread_block block = this_thread_block();
  thread_block_tile<32> warp = tiled_partition<32>(block);
  memcpy_async(block, staged[0], in, sizeof staged[0]);
  memcpy_async(warp, staged[1] + warp.meta_group_rank() * 32, in + 300, 32 * sizeof(unsigned));
  wait(warp);
  wait(block);
  OUT(0) = staged[0][127 - block.thread_rank()] ^ staged[1][block.thread_rank() ^ 40];
  OUT(1) = sum(tiled_partition(block, 16), room + block.thread_rank() / 16 * 16, in[threadIdx.x]);
  auto eight = tiled_partition<8>(warp);
  OUT(2) = eight.meta_group_rank() * 100 + eight.meta_group_size();
  OUT(3) = cooperative_groups::reduce(eight, in[threadIdx.x],
                                      [](unsigned a, unsigned b) { return a ^ b; });
  auto side = binary_partition(warp, in[threadIdx.x] & 4);
  OUT(4) = cooperative_groups::exclusive_scan(side, in[threadIdx.x] & 255) + side.size() * 65536;
  if (in[threadIdx.x] % 3) {
    coalesced_group active = coalesced_threads();
    OUT(5) = active.shfl(in[threadIdx.x], 0) + active.thread_rank();
    OUT(6) = cooperative_groups::reduce(active, float(in[threadIdx.x] & 1023), greater<float>());
  }
  OUT(7) = this_grid().thread_rank() + this_grid().size();
}
