// The groups that the GPU does not have. Only the call that gives one stops the build,
// so their members are never defined.
#pragma once
#include <dcuforge/cuda/groups/blocks.h>

namespace cooperative_groups {

struct cluster_group : details::SplitBarrier<cluster_group> {
  __device__ static void sync();
  __device__ static unsigned size(), num_threads(), num_blocks(), thread_rank(), block_rank();
  __device__ static dim3 dim_threads(), dim_blocks(), thread_index(), block_index();
  __device__ static unsigned query_shared_rank(const void* address);
  template <class Value>
  __device__ static Value* map_shared_rank(Value* address, int rank);
};
__device__ cluster_group this_cluster() DCUFORGE_REFUSED("the GPU has no clusters of blocks");

struct multi_grid_group {
  __device__ bool is_valid() const;
  __device__ void sync() const;
  __device__ unsigned long long size() const, num_threads() const, thread_rank() const;
  __device__ unsigned grid_rank() const, num_grids() const;
};
__device__ multi_grid_group this_multi_grid() DCUFORGE_REFUSED("a group cannot span several GPUs");

}  // namespace cooperative_groups
