// Tiles of several warps, groups in branches, split barriers, and pipelines of parts of a block.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/pipeline>

#include "digest.h"

namespace cg = cooperative_groups;
constexpr auto in_block = cuda::thread_scope_block;
__device__ unsigned source[1024];
__global__ void fill() { source[rank()] = mixed(rank()); }

// The tiles go round a different number of times.
template <unsigned Size>
__global__ void wide() {
  __shared__ unsigned staged[1024], totals[16];
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
  const unsigned index = tile.meta_group_rank(), word = source[rank()];
  see(index), see(tile.meta_group_size()), see(tile.thread_rank()), see(tile.num_threads());
  for (unsigned round = 0; round <= index % 2; ++round) {
    see(tile.shfl(1ull * word << 20, (37 + round * 50) % Size) >> 24);
    see(__float_as_uint(cg::reduce(tile, word / 7.f, cg::plus<float>())));
  }
  see(tile.any(rank() == 70)), see(tile.all(rank() != 3));
  see(__float_as_uint(cg::inclusive_scan(tile, word / 3.f)));
  see(cg::exclusive_scan(tile, word, cg::greater<unsigned>()));
  see(cg::invoke_one_broadcast(tile, [&] { return totals[index] = index * 5; }));
  see(cg::exclusive_scan_update(tile, cuda::atomic_ref<unsigned, in_block>(totals[index]), word));
  cg::memcpy_async(tile, staged + index * Size, source + index, Size * sizeof(unsigned));
  cg::wait(tile);
  see(staged[rank() ^ (Size - 1)]), see(totals[index]);
}

__global__ void nested() {
  const auto outer = cg::tiled_partition<128>(cg::this_thread_block());
  const auto inner = cg::tiled_partition<64>(outer);
  const auto few = cg::tiled_partition<8>(inner);
  see(inner.meta_group_rank()), see(few.meta_group_rank()), see(few.meta_group_size());
  unsigned word = source[rank()];
  if (inner.meta_group_rank()) word = cg::reduce(inner, word, cg::bit_xor<unsigned>());
  see(cg::reduce(outer, cg::inclusive_scan(few, word), cg::less<unsigned>()));
}

__device__ void pass_on(cg::thread_group group, unsigned* words, unsigned partner) {
  if (rank() % 2) {
    words[rank()] = mixed(rank());
    group.sync();
    see(words[partner]);
  } else {
    words[rank()] = rank() + group.size();
    group.sync();
    see(words[partner] * 3 + group.thread_rank());
  }
  group.sync();
}

// A group's threads meet from two branches.
__global__ void branches() {
  __shared__ unsigned words[96];
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<16>(block);
  const auto part = cg::binary_partition(tile, (rank() & 2) != 0);
  pass_on(tile, words, rank() ^ 9);
  pass_on(cg::tiled_partition(block, 4), words, rank() ^ 3);
  pass_on(part, words, rank() ^ 5);
  pass_on(cg::tiled_partition(cg::thread_group(part), 4), words, rank() ^ 5);
  if (rank() % 3) {
    see(tile.shfl(rank(), 3)), see(part.ballot(rank() & 4));
  } else {
    see(tile.shfl(rank() * 7, 4) + 1), see(part.ballot(rank() & 1) + 1);
  }
}

// The last warp arrives only after the first has arrived and gone on.
__global__ void split() {
  __shared__ unsigned words[96], has_gone_on;
  const auto block = cg::this_thread_block();
  const auto grid = cg::this_grid();
  cuda::atomic_ref<unsigned, in_block> flag(has_gone_on);
  if (rank() == 0) flag = 0;
  block.sync();
  if (rank() >= 64) flag.wait(0);
  words[rank()] = mixed(rank());
  auto token = block.barrier_arrive();
  if (rank() == 0) flag = 1, flag.notify_all();
  block.barrier_wait(cuda::std::move(token));
  source[grid.thread_rank()] = words[95 - rank()] + blockIdx.x;
  auto of_grid = grid.barrier_arrive();
  see(words[rank() ^ 7]);
  grid.barrier_wait(cuda::std::move(of_grid));
  see(source[grid.size() - 1 - grid.thread_rank()]);
}

// The producers are the first 20 threads, or every fifth.
__global__ void roles(bool by_count) {
  __shared__ unsigned staged[3][20], lasts;
  __shared__ cuda::pipeline_shared_state<in_block, 3> state;
  const auto block = cg::this_thread_block();
  const bool produces = by_count ? rank() < 20 : rank() % 5 == 0;
  const auto role = produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  if (rank() == 0) lasts = 0;
  auto line = by_count ? cuda::make_pipeline(block, &state, size_t(20))
                       : cuda::make_pipeline(block, &state, role);
  for (unsigned round = 0; round < 8; ++round) {
    if (produces) {
      const unsigned at = by_count ? rank() : rank() / 5;
      line.producer_acquire();
      cuda::memcpy_async(&staged[round % 3][at], source + round * 20 + at, sizeof(unsigned), line);
      line.producer_commit();
    } else {
      if (round == 4) {
        see(line.consumer_wait_for(cuda::std::chrono::seconds(2)));
      } else {
        line.consumer_wait();
      }
      see(staged[round % 3][rank() % 20]);
      line.consumer_release();
    }
  }
  if (line.quit()) atomicAdd(&lasts, 1);
  block.sync();
  see(lasts);
}

// Each tile has a pipeline, with a length of its own.
template <unsigned Size>
__global__ void of_tiles() {
  __shared__ unsigned staged[2][128];
  __shared__ cuda::pipeline_shared_state<in_block, 2> states[128 / Size];
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
  const unsigned index = tile.meta_group_rank(), length = 3 + index % 3;
  auto line = cuda::make_pipeline(tile, states + index);
  for (unsigned used = 0, fetched = 0; used < length; ++used) {
    for (; fetched < length && fetched < used + 2; ++fetched) {
      line.producer_acquire();
      cuda::memcpy_async(tile, staged[fetched % 2] + index * Size, source + fetched * 64 + index,
                         Size * sizeof(unsigned), line);
      line.producer_commit();
    }
    line.consumer_wait();
    see(staged[used % 2][rank() ^ (Size - 1)]);
    line.consumer_release();
  }
}

int main() {
  fill<<<1, 1024>>>();
  RUN(wide<64>, 2, dim3(16, 12));
  RUN(wide<512>, 1, 1024);
  RUN(nested, 1, dim3(8, 8, 4));
  RUN(branches, 1, 96);
  RUN(roles, 2, 100, true);
  RUN(roles, 1, dim3(25, 4), false);
  RUN(of_tiles<16>, 1, 128);
  RUN(of_tiles<64>, 2, 128);
  cudaLaunchCooperativeKernel((void*)split, 3, 96, nullptr);
  print_digest("split");
}
