// The groups whose threads cannot exchange registers: a block, a grid, and a group of any kind.
#pragma once
#include <dcuforge/cuda/collectives.h>

namespace dcuforge::layer {

// The lanes of this one's tile.
DCUFORGE_DEVICE unsigned neighbours(unsigned size) {
  return all_lanes >> (32 - size) << (lane() & ~(size - 1));
}

}  // namespace dcuforge::layer

namespace cooperative_groups {

class thread_group {
 public:
  // The first two are within a warp. A tile's lanes are neighbours.
  enum class Span { tile, lanes, block, grid };

  __device__ thread_group(Span span, unsigned long long count, unsigned long long rank,
                          unsigned mask = dcuforge::layer::all_lanes)
      : span(span), mask(mask), count(count), rank(rank) {}
  __device__ unsigned long long size() const { return count; }
  __device__ unsigned long long num_threads() const { return count; }
  __device__ unsigned long long thread_rank() const { return rank; }
  __device__ void sync() const {
    switch (span) {
      case Span::tile:
      case Span::lanes:
        return dcuforge::layer::sync_lanes(mask);
      case Span::block:
        return __syncthreads();
      case Span::grid:
        return __ockl_grid_sync();
    }
  }

  // This thread's tile. Its size is a power of two, and at most a warp's.
  __device__ thread_group tile_of(unsigned size) const {
    using namespace dcuforge::layer;
    const unsigned first = rank & ~(size - 1), left = count - first;
    const bool has_gaps = span == Span::lanes;
    const unsigned members = has_gaps ? lanes_matching(mask, first) : mask & neighbours(size);
    return {has_gaps ? Span::lanes : Span::tile, left < size ? left : size, rank - first, members};
  }

 private:
  Span span;
  // The group's lanes in this warp.
  unsigned mask;
  unsigned long long count, rank;
};

namespace details {

// The GPU's barriers cannot be split. All threads wait in the end, so that is where they meet.
template <class Group>
struct SplitBarrier {
  struct arrival_token {};
  __device__ static arrival_token barrier_arrive() { return {}; }
  __device__ static void barrier_wait(arrival_token&&) { Group::sync(); }
};

}  // namespace details

struct thread_block : details::SplitBarrier<thread_block> {
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned size() { return dcuforge::layer::threads_in_block(); }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static unsigned thread_rank() { return dcuforge::layer::rank_in_block(); }
  __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __device__ static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __device__ static dim3 dim_threads() { return group_dim(); }
  __device__ operator thread_group() const {
    return {thread_group::Span::block, size(), thread_rank()};
  }
};

struct grid_group : details::SplitBarrier<grid_group> {
  __device__ static bool is_valid() { return __ockl_grid_is_valid(); }
  __device__ static void sync() { __ockl_grid_sync(); }
  // On CUDA, a block arrives as a whole.
  __device__ static arrival_token barrier_arrive() { return thread_block::sync(), arrival_token{}; }
  __device__ static dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  __device__ static dim3 dim_blocks() { return group_dim(); }
  __device__ static dim3 block_index() { return thread_block::group_index(); }
  __device__ static dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  __device__ static dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
  __device__ static unsigned long long num_blocks() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z;
  }
  __device__ static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
  }
  __device__ static unsigned long long size() { return num_blocks() * thread_block::size(); }
  __device__ static unsigned long long num_threads() { return size(); }
  __device__ static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __device__ operator thread_group() const {
    return {thread_group::Span::grid, size(), thread_rank()};
  }
};

// Tiles have shared memory of their own.
template <unsigned MostThreads = 1024>
struct block_tile_memory {};

DCUFORGE_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned MostThreads>
DCUFORGE_DEVICE thread_block this_thread_block(block_tile_memory<MostThreads>&) {
  return {};
}
DCUFORGE_DEVICE grid_group this_grid() { return {}; }

template <class Group>
DCUFORGE_DEVICE void sync(const Group& group) {
  group.sync();
}
template <class Group>
DCUFORGE_DEVICE void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
DCUFORGE_DEVICE auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
DCUFORGE_DEVICE auto group_size(const Group& group) {
  return group.size();
}

}  // namespace cooperative_groups
