// libcu++'s semaphores and latches.
#pragma once
#include <dcuforge/cuda/std/atomic.h>

namespace cuda {

template <thread_scope Scope, ptrdiff_t Most = INT_MAX>
class counting_semaphore {
  using Count = ::std::conditional_t<Most == 1, int, ptrdiff_t>;
  atomic<Count, Scope> available;

 public:
  DCUFORGE_ANYWHERE constexpr counting_semaphore(ptrdiff_t count = 0) : available(count) {}
  DCUFORGE_ANYWHERE static constexpr ptrdiff_t max() { return Most == 1 ? 1 : PTRDIFF_MAX; }

  DCUFORGE_ANYWHERE void release(ptrdiff_t count = 1) {
    // On CUDA, a binary one that is free stays as it is.
    if (Most == 1) return available.store(count, memory_order_release);
    available.fetch_add(count, memory_order_release);
  }
  DCUFORGE_ANYWHERE bool try_acquire() {
    for (Count seen = available.load(memory_order_relaxed); seen > 0;) {
      if (available.compare_exchange_strong(seen, seen - 1)) return true;
    }
    return false;
  }
  DCUFORGE_ANYWHERE void acquire() {
    dcuforge::layer::poll_until([this] { return try_acquire(); });
  }
  template <class Duration>
  DCUFORGE_ANYWHERE bool try_acquire_for(const Duration& limit) {
    return dcuforge::layer::poll_for(limit, [this] { return try_acquire(); });
  }
  template <class Time>
  DCUFORGE_ANYWHERE bool try_acquire_until(const Time& deadline) {
    return try_acquire_for(dcuforge::layer::time_left(deadline));
  }
};

template <thread_scope Scope>
using binary_semaphore = counting_semaphore<Scope, 1>;

template <thread_scope Scope>
class latch {
  atomic<ptrdiff_t, Scope> pending;

 public:
  DCUFORGE_ANYWHERE constexpr latch(ptrdiff_t expected) : pending(expected) {}
  DCUFORGE_ANYWHERE static constexpr ptrdiff_t max() { return PTRDIFF_MAX; }

  DCUFORGE_ANYWHERE void count_down(ptrdiff_t count = 1) {
    pending.fetch_sub(count, memory_order_release);
  }
  DCUFORGE_ANYWHERE bool try_wait() const { return pending.load(memory_order_acquire) == 0; }
  DCUFORGE_ANYWHERE void wait() const {
    dcuforge::layer::poll_until([this] { return try_wait(); });
  }
  DCUFORGE_ANYWHERE void arrive_and_wait(ptrdiff_t count = 1) {
    count_down(count);
    wait();
  }
};

namespace std {

template <ptrdiff_t Most = INT_MAX>
class counting_semaphore : public cuda::counting_semaphore<thread_scope_system, Most> {
 public:
  using cuda::counting_semaphore<thread_scope_system, Most>::counting_semaphore;
};
using binary_semaphore = counting_semaphore<1>;
using latch = cuda::latch<thread_scope_system>;

}  // namespace std
}  // namespace cuda
