// Cooperative groups and libcu++.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
#include <cuda/pipeline>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/limits>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "probe.h"

namespace cg = cooperative_groups;

// The order of its operands shows in the result.
struct Skewed {
  __device__ unsigned operator()(unsigned left, unsigned right) const { return left * 3 + right; }
};

#define COLLECTIVES(group)                                                                      \
  SEE(group.size()), SEE(group.num_threads()), SEE(group.thread_rank()),                        \
      SEE(group.meta_group_rank()), SEE(group.meta_group_size());                               \
  SEE(group.shfl(la, c % group.size())), SEE(group.shfl_up(a, 2)), SEE(group.shfl_down(dx, 3)); \
  SEE(group.any(c == 7)), SEE(group.all(c != 7)), SEE(group.ballot(c & 2)),                     \
      SEE(group.match_any(c & 3));                                                              \
  SEE(group.match_all(b, is_same)), SEE(is_same);                                               \
  SEE(cg::reduce(group, a, cg::plus<unsigned>())),                                              \
      SEE(cg::reduce(group, int(c), cg::less<int>()));                                          \
  SEE(cg::reduce(group, la, cg::greater<u64>())),                                               \
      SEE(cg::reduce(group, a | 0x55, cg::bit_and<unsigned>()));                                \
  SEE(cg::reduce(group, c& a, cg::bit_or<unsigned>())),                                         \
      SEE(cg::reduce(group, c, cg::bit_xor<unsigned>()));                                       \
  SEE(cg::reduce(group, float(c & 0xffffff), cg::plus<float>())),                               \
      SEE(cg::reduce(group, a, Skewed()));                                                      \
  SEE(cg::inclusive_scan(group, a)), SEE(cg::exclusive_scan(group, la)),                        \
      SEE(cg::inclusive_scan(group, a, Skewed()));                                              \
  SEE(cg::exclusive_scan(group, int(c), cg::greater<int>())),                                   \
      SEE(cg::inclusive_scan(group, float(c & 0xffffff)));                                      \
  SEE(cg::invoke_one_broadcast(group, [&] { return blockIdx.x * 3; }))

PROBE_IN(tiles, dim3(16, 8), false) {
  const cg::thread_block block = cg::this_thread_block();
  SEE(block.size()), SEE(block.thread_rank()), SEE(block.group_index().x),
      SEE(block.thread_index().y), SEE(block.dim_threads().y);
  int is_same;
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto eighth = cg::tiled_partition<4>(warp);
  const auto half = cg::tiled_partition<16>(block);
  COLLECTIVES(warp);
  COLLECTIVES(eighth);
  COLLECTIVES(half);
  SEE(warp.shfl_xor(a, 5)), SEE(eighth.shfl_xor(a, 3)), SEE(half.shfl(a, c)),
      SEE(cg::this_thread().size());

  const cg::thread_group any = block, part = cg::tiled_partition(any, 8);
  SEE(any.size()), SEE(part.size()), SEE(part.thread_rank());

  __shared__ cg::block_tile_memory<128> memory;
  const auto two_warps = cg::tiled_partition<64>(cg::this_thread_block(memory));
  SEE(two_warps.thread_rank()), SEE(two_warps.meta_group_rank()), SEE(two_warps.shfl(a, 40)),
      SEE(two_warps.any(c == 7));
  SEE(cg::reduce(two_warps, a, cg::plus<unsigned>())), SEE(cg::inclusive_scan(two_warps, a)),
      SEE(cg::exclusive_scan(two_warps, c));
}

PROBE(partitions) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int is_same;
  const cg::coalesced_group labeled = cg::labeled_partition(warp, c % 3),
                            binary = cg::binary_partition(warp, (a & c & 1) != 0);
  const cg::coalesced_group nested = cg::binary_partition(labeled, (a & 1) != 0),
                            fours = cg::tiled_partition(labeled, 4);
  const cg::coalesced_group of_tile = cg::labeled_partition(cg::tiled_partition<8>(warp), c & 1);
  COLLECTIVES(labeled);
  COLLECTIVES(binary);
  COLLECTIVES(nested);
  COLLECTIVES(fours);
  COLLECTIVES(of_tile);
  warp.sync();
  unsigned size = 0, place = 0, sum = 0;
  if (c & 1) {
    const cg::coalesced_group active = cg::coalesced_threads();
    size = active.size(), place = active.thread_rank(),
    sum = cg::reduce(active, a, cg::plus<unsigned>());
  }
  SEE(size), SEE(place), SEE(sum);
}

PROBE_IN(grid_groups, dim3(128), true) {
  const cg::grid_group grid = cg::this_grid();
  *own_words() = a + c;
  grid.sync();
  SEE(grid.is_valid()), SEE(grid.size()), SEE(grid.thread_rank()), SEE(grid.block_rank()),
      SEE(grid.num_blocks());
  SEE(grid.dim_blocks().x), SEE(grid.block_index().x),
      SEE(results->scratch[(THREADS - 1 - thread) * 16]);
}

PROBE(group_updates) {
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<16>(block);
  unsigned* const words = results->scratch + (thread - tile.thread_rank()) * 16;
  using Counter = cuda::atomic_ref<unsigned, cuda::thread_scope_block>;
  cg::reduce_update_async(tile, Counter(words[0]), a, cg::plus<unsigned>());
  cg::reduce_store_async(tile, words + 1, c, cg::greater<unsigned>());
  cg::invoke_one(tile, [&] { words[2] += 5; });
  block.barrier_wait(block.barrier_arrive());
  SEE(words[0]), SEE(words[1]), SEE(words[2]);
  block.sync();
  SEE(cg::inclusive_scan_update(tile, Counter(words[0]), c)),
      SEE(cg::exclusive_scan_update(tile, Counter(words[0]), a));
}

PROBE(copies) {
  const auto block = cg::this_thread_block();
  __shared__ alignas(16) unsigned staged[2][512];
  const unsigned* const source = block_words();
  for (unsigned at = 0; at < 16; ++at) own_words()[at] = a * at + c;
  block.sync();

  cg::memcpy_async(block, staged[0], source, 512 * sizeof(unsigned));
  cg::memcpy_async(block, reinterpret_cast<char*>(staged[1]),
                   reinterpret_cast<const char*>(source) + 1, 517);
  cg::wait(block);
  SEE(staged[0][511 - rank]), SEE(staged[1][127 - rank]);
  cg::sync(block);

  __pipeline_memcpy_async(&staged[0][rank * 4], source + rank * 8, 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  SEE(staged[0][rank * 4 + 2]), SEE(staged[0][rank * 4 + 3]);
  block.sync();

#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (block.thread_rank() == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, staged[0], source + 512, cuda::aligned_size_t<16>(512), barrier);
  barrier.arrive_and_wait();
  SEE(staged[0][127 - rank]);
  staged[1][rank] = c;
  auto token = barrier.arrive();
  barrier.wait(cuda::std::move(token));
  SEE(staged[1][127 - rank]);

  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipeline = cuda::make_pipeline(block, &state);
  unsigned total = 0;
  for (unsigned used = 0, fetched = 0; used < 5; ++used) {
    for (; fetched < 5 && fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % 2], source + fetched * 128, 512, pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    total = total * 3 + staged[used % 2][127 - rank];
    pipeline.consumer_release();
  }
  SEE(total);
  block.sync();

  auto own = cuda::make_pipeline();
  own.producer_acquire();
  cuda::memcpy_async(&staged[0][rank], source + rank * 3, sizeof(unsigned), own);
  own.producer_commit();
  cuda::pipeline_consumer_wait_prior<0>(own);
  SEE(staged[0][rank]);
}

PROBE(libcudacxx) {
  namespace cs = cuda::std;
  cs::array<unsigned, 3> three = {a, b, c};
  cs::swap(three[0], three.at(2));
  const cs::span<unsigned> all(three.data(), 3);
  SEE(all.front()), SEE(all.subspan(1).back()), SEE(all.size_bytes()),
      SEE(cs::exchange(three[1], 4)), SEE(all[1]);
  SEE(cs::get<1>(cs::make_tuple(a, x))), SEE(cs::make_pair(a, la).second),
      SEE(cs::numeric_limits<short>::min());
  SEE(cs::popcount(la)), SEE(cs::countl_zero(a)), SEE(cs::countl_zero(u16(a))),
      SEE(cs::countr_zero(la)), SEE(cs::countl_one(a));
  SEE(cs::countr_one(a)), SEE(cs::has_single_bit(a)), SEE(cs::bit_width(a)), SEE(cs::bit_floor(a)),
      SEE(cs::bit_ceil(a >> 1));
  SEE(cs::rotl(a, int(b % 100) - 50)), SEE(cs::rotr(la, int(b % 100))), SEE(cs::byteswap(a)),
      SEE(cs::bit_cast<unsigned>(x));
  SEE(cuda::ceil_div(a, b | 1)), SEE(cuda::round_up(a >> 8, b % 9 + 1)),
      SEE(cuda::round_down(a, b | 1));

  cuda::atomic_ref<unsigned, cuda::thread_scope_device> word(own_words()[0]);
  word.store(a, cuda::memory_order_release);
  SEE(word.fetch_add(b, cs::memory_order_relaxed)), SEE(word.fetch_sub(c)), SEE(word.fetch_xor(a)),
      SEE(word.fetch_or(b));
  SEE(word.fetch_and(~c)), SEE(word.fetch_max(c)), SEE(word.fetch_min(b)), SEE(++word), SEE(word--),
      SEE(word += a);
  unsigned expected = b;
  SEE(word.exchange(a)), SEE(word.compare_exchange_strong(expected, c)), SEE(expected),
      SEE(word.load(cuda::memory_order_acquire));
  cuda::atomic_ref<float, cuda::thread_scope_block> number(
      reinterpret_cast<float&>(own_words()[1]));
  number = float(a & 0xff);
  SEE(number.fetch_add(0.5f)), SEE(number.fetch_max(float(b & 0xff))), SEE(number.load());

  __shared__ cuda::atomic<int, cuda::thread_scope_block> shared;
  if (rank == 0) shared.store(0);
  __syncthreads();
  int seen = shared.load();
  while (!shared.compare_exchange_weak(seen, seen + int(a & 0xff))) {
  }
  cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_block);
  __syncthreads();
  SEE(shared.load());
}
