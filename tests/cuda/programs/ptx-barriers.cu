// PTX's named barriers and its barriers in memory.
#include <cuda_awbarrier.h>
#include <cuda_pipeline.h>

#include "digest.h"

#define DO(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define GET(text, result, ...) asm volatile(text : result : __VA_ARGS__ : "memory")

// Teams of three warps each have an id, and go round a different number of times.
__global__ void teams() {
  __shared__ unsigned words[1024];
  const unsigned team = rank() / 96, first = team * 96, size = min(96u, threads() - first);
  const unsigned count = (size + 31) / 32 * 32;
  unsigned word = mixed(rank()), ayes, all, any;
  for (unsigned round = 0; round <= team % 3; ++round) {
    words[rank()] = word;
    DO("bar.sync %0, %1;", "r"(team), "r"(count));
    word = word * 3 + words[first + (rank() + 41) % size];
    __barrier_sync_count(team, count);
  }
  GET("{ .reg .pred p; setp.ne.u32 p, %3, 0; bar.red.popc.u32 %0, %1, %2, p; }", "=r"(ayes),
      "r"(team), "r"(count), "r"(word & 4));
  GET("{ .reg .pred p; setp.eq.u32 p, %3, 200; barrier.cta.red.and.aligned.pred p, %1, %2, !p;"
      "selp.u32 %0, 1, 0, p; }",
      "=r"(all), "r"(team), "r"(count), "r"(rank()));
  GET("{ .reg .pred p; setp.eq.u32 p, %3, 70; barrier.red.or.pred p, %1, %2, p;"
      "selp.u32 %0, 1, 0, p; }",
      "=r"(any), "r"(team), "r"(count), "r"(rank()));
  see(word), see(ayes), see(all), see(any);
}

// Two buffers, with the ids 0 and 1 for full, and 2 and 3 for empty.
__global__ void two_buffers() {
  __shared__ unsigned buffers[2][32];
  for (unsigned round = 0; round < 5; ++round) {
    const unsigned at = round % 2;
    if (rank() / 32 == 1) {
      if (round >= 2) DO("bar.sync %0, %1;", "r"(2 + at), "r"(threads()));
      buffers[at][rank() % 32] = mixed(rank() + round * 100 + blockIdx.x);
      DO("bar.arrive %0, %1;", "r"(at), "r"(threads()));
    } else {
      DO("bar.sync %0, %1;", "r"(at), "r"(threads()));
      see(buffers[at][rank() * 7 % 32]);
      if (round < 3) DO("barrier.arrive %0, %1;", "r"(2 + at), "r"(threads()));
    }
  }
}

// A warp's lanes come from two branches, and some threads have returned.
__global__ void branches() {
  __shared__ unsigned words[160];
  words[rank()] = 5;
  if (rank() < 64) {
    DO("barrier.sync 0;");
  } else {
    __syncthreads();
  }
  if (rank() % 5 == 0 || rank() / 32 == 2) return;
  if (rank() % 2) {
    words[rank()] = mixed(rank());
    DO("barrier.sync 3;");
    see(words[159 - rank()]);
  } else {
    words[rank()] = rank();
    DO("barrier.sync 3;");
    see(3 * words[(rank() + 33) % 160]);
  }
  __barrier_sync(7);
  words[rank()] += 9;
  DO("bar.sync 4, 32;");
  see(words[rank() ^ 1]);
  unsigned ayes;
  GET("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 9, p; }", "=r"(ayes),
      "r"(rank() % 3));
  see(ayes);
  GET("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 5, 32, p; }", "=r"(ayes),
      "r"(rank() % 7));
  see(ayes);
}

__device__ unsigned offset_of(const void* place) { return __cvta_generic_to_shared(place); }
__device__ void wait_for_parity(unsigned barrier, unsigned parity) {
  DO("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.acquire.cta.shared::cta.b64 p, [%0], %1;"
     "@p bra DONE; bra AGAIN; DONE: }",
     "r"(barrier), "r"(parity));
}
__device__ bool has_passed(unsigned barrier, uint64_t token) {
  unsigned is_over;
  GET("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }",
      "=r"(is_over), "r"(barrier), "l"(token));
  return is_over;
}

// Eight lanes copy for all the others.
__device__ unsigned source[64];
__global__ void copies() {
  __shared__ uint64_t barriers[2];
  __shared__ unsigned buffer[8];
  const unsigned full = offset_of(barriers), empty = full + 8;
  if (rank() < 64) source[rank()] = mixed(rank());
  if (rank() == 0) {
    DO("mbarrier.init.shared.b64 [%0], 8;", "r"(full));
    DO("mbarrier.init.b64 [%0], %1;", "l"(barriers + 1), "r"(threads() - 8));
  }
  __syncthreads();
  for (unsigned round = 0; round < 4; ++round) {
    if (rank() < 8) {
      wait_for_parity(empty, round % 2 ^ 1);
      DO("cp.async.ca.shared.global [%0], [%1], 4;", "r"(offset_of(buffer + rank())),
         "l"(source + round * 8 + rank()));
      if (round % 2) {
        DO("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", "r"(full));
      } else {
        DO("cp.async.mbarrier.arrive.shared.b64 [%0]; mbarrier.arrive.shared.b64 _, [%0];",
           "r"(full));
      }
    } else {
      wait_for_parity(full, round % 2);
      see(buffer[rank() % 8]);
      DO("mbarrier.arrive.release.cta.shared::cta.b64 _, [%0];", "r"(empty));
    }
  }
}

// One thread goes through the states.
__global__ void states() {
  __shared__ uint64_t held;
  const unsigned barrier = offset_of(&held);
  uint64_t token;
  const auto show = [&] { printf("%d ", has_passed(barrier, token)); };
  const auto show_pending = [&] {
    unsigned count;
    GET("mbarrier.pending_count.b64 %0, %1;", "=r"(count), "l"(token));
    printf("(%u) ", count);
  };
  DO("mbarrier.init.shared.b64 [%0], 9;", "r"(barrier));
  GET("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;", "=l"(token), "r"(barrier));
  show(), show_pending();
  GET("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 3;", "=l"(token), "r"(barrier));
  show(), show_pending();
  GET("mbarrier.arrive_drop.shared.b64 %0, [%1];", "=l"(token), "r"(barrier));
  show();
  GET("mbarrier.arrive.shared.b64 %0, [%1], 3;", "=l"(token), "r"(barrier));
  show();
  GET("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 4;", "=l"(token), "r"(barrier));
  show(), show_pending();
  DO("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], 100;", "r"(barrier));
  GET("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 28;", "=l"(token), "r"(barrier));
  for (int half = 0; half < 2; ++half) {
    show();
    DO("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 64;", "r"(barrier));
  }
  show();
  DO("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 16;", "r"(barrier));
  GET("mbarrier.arrive.shared.b64 %0, [%1], 4;", "=l"(token), "r"(barrier));
  show();
  GET("mbarrier.arrive_drop.expect_tx.shared.b64 %0, [%1], 16;", "=l"(token), "r"(barrier));
  show();
  DO("mbarrier.inval.shared.b64 [%0];", "r"(barrier));
}

// In each round a quarter of the threads leave.
__global__ void primitives() {
  __shared__ __mbarrier_t barrier;
  __shared__ unsigned words[4][100];
  if (rank() == 0) __mbarrier_init(&barrier, threads());
  __syncthreads();
  for (unsigned round = 0;; ++round) {
    __pipeline_memcpy_async(&words[round][rank()], source + (rank() + round) % 64, 4);
    __pipeline_arrive_on(&barrier);
    if (rank() % 4 == round) return void(__mbarrier_arrive_and_drop(&barrier));
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!(round == 0   ? __mbarrier_test_wait(&barrier, token)
             : round == 1 ? __mbarrier_try_wait(&barrier, token, 100)
                          : __mbarrier_test_wait_parity(&barrier, false))) {
    }
    see(words[round][(rank() + 40) % 100 / 4 * 4 + round] + __mbarrier_maximum_count());
  }
}

int main() {
  RUN(teams, 1, 1024);
  RUN(teams, 2, dim3(23, 6));
  RUN(teams, 1, 96);
  RUN(two_buffers, 2, 64);
  RUN(two_buffers, 1, dim3(8, 4, 7));
  RUN(branches, 2, 160);
  RUN(copies, 1, 75);
  RUN(states, 1, 1);
  RUN(primitives, 2, dim3(10, 10));
}
