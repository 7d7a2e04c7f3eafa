// libcu++'s barriers, latches, semaphores and waits on atomics.
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>
#include <cuda/std/barrier>
#include <cuda/std/chrono>
#include <cuda/std/latch>
#include <cuda/std/semaphore>
#include <new>
#include <thread>

#include "digest.h"

constexpr auto in_block = cuda::thread_scope_block, in_device = cuda::thread_scope_device;
using Barrier = cuda::barrier<in_block>;
using cuda::std::chrono::nanoseconds;

// Every third thread has one barrier, and the rest have the other.
__global__ void thirds() {
  __shared__ Barrier barriers[2];
  __shared__ unsigned words[1024];
  const unsigned few = (threads() + 2) / 3;
  if (rank() == 0) init(&barriers[0], few), init(&barriers[1], 2 * (threads() - few));
  __syncthreads();
  if (rank() % 3 == 0) {
    for (unsigned round = 0; round < 2; ++round) {
      words[rank()] = mixed(rank() + round);
      barriers[0].arrive_and_wait();
      see(words[(rank() / 3 + 17) % few * 3]);
      (void)barriers[0].arrive();
      barriers[0].wait_parity(true);
    }
  } else {
    words[rank()] = rank();
    auto token = barriers[1].arrive(2);
    see(1);
    barriers[1].wait(cuda::std::move(token));
    see(words[(rank() + 30) % (threads() / 3 * 3)]);
  }
}

struct AddUp {
  unsigned *words, *total;
  __device__ void operator()() noexcept {
    for (unsigned at = 0; at < threads(); ++at) *total = *total * 3 + words[at];
  }
};

__global__ void completion() {
  using Adding = cuda::barrier<in_block, AddUp>;
  __shared__ alignas(Adding) char room[sizeof(Adding)];
  __shared__ unsigned words[70], total;
  Adding& barrier = *reinterpret_cast<Adding*>(room);
  if (rank() == 0) total = 0, new (room) Adding(threads(), AddUp{words, &total});
  __syncthreads();
  for (unsigned round = 0;; ++round) {
    words[rank()] = mixed(rank() * round);
    if (round == rank() % 3 + 1) return barrier.arrive_and_drop();
    barrier.arrive_and_wait();
    see(total);
  }
}

__global__ void native_and_timed() {
  __shared__ Barrier barrier;
  __shared__ alignas(16) unsigned staged[64];
  if (rank() == 0) init(&barrier, threads());
  __syncthreads();
  see(barrier.try_wait_parity_for(false, nanoseconds(200)));
  __syncthreads();
  staged[rank()] = rank();
  asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(cuda::device::barrier_native_handle(barrier))
               : "memory");
  see(barrier.try_wait_parity_for(false, cuda::std::chrono::seconds(2)));
  see(staged[63 - rank()]);
  __syncthreads();
  if (rank() == 9) {
    cuda::device::memcpy_async_tx(staged, gathered + 1024, cuda::aligned_size_t<16>(64), barrier);
  }
  barrier.wait(cuda::device::barrier_arrive_tx(barrier, 1, rank() == 9 ? 64 : 0));
  see(staged[rank()]);
}

// At most three threads are inside at once, and one at the total.
__global__ void semaphores() {
  __shared__ cuda::counting_semaphore<in_block> seats;
  __shared__ cuda::binary_semaphore<in_block> lock;
  __shared__ uint64_t room;
  auto& done = reinterpret_cast<cuda::latch<in_block>&>(room);
  __shared__ unsigned inside, total;
  if (rank() == 0) {
    new (&seats) cuda::counting_semaphore<in_block>(3);
    new (&lock) cuda::binary_semaphore<in_block>(1);
    new (&done) cuda::latch<in_block>(threads() + 1);
    inside = total = 0;
    see(done.try_wait());
  }
  __syncthreads();
  seats.acquire();
  see(atomicAdd(&inside, 1) < 3);
  if (rank() % 2) {
    lock.acquire();
  } else {
    while (!lock.try_acquire()) continue;
  }
  total += mixed(rank());
  lock.release();
  atomicSub(&inside, 1);
  seats.release();
  done.arrive_and_wait(rank() == 5 ? 2 : 1);
  see(total);
  see(__syncthreads_count(seats.try_acquire()));
  see(seats.try_acquire_for(nanoseconds(100)));
}

// The threads go one by one, from the last to the first.
__global__ void turns() {
  __shared__ unsigned turn, word;
  __shared__ cuda::std::atomic_flag is_over;
  if (rank() == 0) turn = threads() - 1, word = 1, is_over.clear();
  __syncthreads();
  cuda::atomic_ref<unsigned, in_block> next(turn);
  for (unsigned seen; (seen = next.load()) != rank();) next.wait(seen);
  see(word = mixed(word));
  next.store(rank() - 1), next.notify_all();
  if (rank() == 0) is_over.test_and_set(), is_over.notify_all();
  is_over.wait(false);
  see(word);
}

struct Managed {
  cuda::latch<in_device> has_begun{3};
  cuda::std::barrier<> barrier{3 * 40};
};
__device__ cuda::std::binary_semaphore guard(1);
__device__ unsigned sum;
__global__ void across_blocks(Managed* all) {
  if (rank() == 7) all->has_begun.count_down();
  all->has_begun.wait();
  guard.acquire();
  sum += mixed(rank() + blockIdx.x);
  guard.release();
  all->barrier.arrive_and_wait();
  see(sum);
}

void on_host() {
  int phases = 0, word = 0;
  const auto count = [&]() noexcept { ++phases; };
  cuda::std::barrier<decltype(count)> barrier(2, count);
  cuda::std::counting_semaphore<4> posted(0);
  cuda::std::latch done(1);
  cuda::atomic<int> flag(0);
  std::thread other([&] {
    word = 7, posted.release(2), barrier.arrive_and_wait();
    flag.wait(0), word *= flag, done.count_down(), barrier.arrive_and_drop();
  });
  posted.acquire(), barrier.arrive_and_wait();
  const int first = word, has_second = posted.try_acquire();
  const int has_third = posted.try_acquire_for(nanoseconds(1000));
  flag = 6, flag.notify_one(), done.wait(), barrier.arrive_and_wait(), other.join();
  printf("%d %d %d %d %d\n", first, has_second, has_third, word, phases);
}

int main() {
  printf("%zu %zu %td\n", sizeof(Barrier), alignof(Barrier), Barrier::max());
  RUN(thirds, 1, 1024);
  RUN(thirds, 2, dim3(9, 5));
  RUN(completion, 2, dim3(7, 10));
  RUN(native_and_timed, 1, 64);
  RUN(semaphores, 2, 77);
  RUN(turns, 1, 70);
  Managed* all;
  cudaMallocManaged(&all, sizeof *all);
  RUN(across_blocks, 3, 40, new (all) Managed);
  on_host();
}
