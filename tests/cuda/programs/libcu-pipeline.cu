#include "case.h"
#include <cooperative_groups.h>
#include <cuda/pipeline>
#include <cuda/barrier>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/complex>
#include <cuda/std/type_traits>
#include <cuda/std/cstdint>
#include <cuda/std/bit>
__global__ void kernel(const unsigned* in, unsigned* out) {
  auto block = cooperative_groups::this_thread_block();
  __shared__ alignas(16) unsigned staged[2][128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope::thread_scope_block, 2> state;
  auto pipeline = cuda::make_pipeline(block, &state);
  unsigned total = 0;
  for (int done = 0, fetched = 0; done < 6; ++done) {
    for (; fetched < 6 && fetched < done + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % 2], in + fetched * 128,
                         cuda::aligned_size_t<16>(512), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    total = total * 3 + staged[done % 2][127 - threadIdx.x];
    pipeline.consumer_release();
  }
  OUT(0) = total;
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int most;
  if (block.thread_rank() == 0) {
    init(&barrier, block.size());
    most = cuda::std::numeric_limits<int>::min();
  }
  block.sync();
  cuda::atomic_ref<int, cuda::thread_scope_block>(most).fetch_max(in[threadIdx.x],
                                                                  cuda::std::memory_order_relaxed);
  cuda::memcpy_async(&staged[0][threadIdx.x], in + 900 - threadIdx.x, sizeof(unsigned), barrier);
  auto token = barrier.arrive();
  total += 1;
  barrier.wait(cuda::std::move(token));
  OUT(1) = most + staged[0][threadIdx.x ^ 99];
  cuda::std::array<cuda::std::uint32_t, 3> words{in[threadIdx.x], 2, total};
  words.fill(words[0]);
  auto [first, second] = cuda::std::make_tuple(words.back(), cuda::std::popcount(total));
  OUT(2) = first + second;
  cuda::std::complex<float> z(in[threadIdx.x] & 15, 3);
  z *= cuda::std::conj(z) + 1.0f;
  OUT(3) = z.real() + z.imag() + cuda::std::norm(z);
  cuda::std::pair<int, int> pair{1, 2};
  cuda::std::swap(pair.first, pair.second);
  OUT(4) = pair.first + cuda::std::is_same_v<int, cuda::std::int32_t>;
  int x, y;
  cuda::std::tie(x, y) = cuda::std::make_pair(3, int(total));
  OUT(5) = x + y;
}
