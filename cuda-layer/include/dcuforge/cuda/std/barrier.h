// cuda::barrier and cuda::std::barrier.
#pragma once
#include <dcuforge/cuda/phases.h>
#include <dcuforge/cuda/std/atomic.h>

#include <new>

namespace cuda {

using dcuforge::layer::NoCompletion;

// It takes no room where there is none.
template <class Completion>
struct HeldCompletion {
  Completion completion;
  DCUFORGE_ANYWHERE void complete() { completion(); }
};
template <>
struct HeldCompletion<NoCompletion> {
  HeldCompletion() = default;
  DCUFORGE_ANYWHERE constexpr HeldCompletion(NoCompletion) {}
  DCUFORGE_ANYWHERE void complete() {}
};

template <thread_scope Scope, class Completion = NoCompletion>
class barrier : HeldCompletion<Completion> {
  // PTX may act on a block's plain barrier too.
  static constexpr bool is_mbarrier =
      Scope == thread_scope_block && ::std::is_same<Completion, NoCompletion>::value;
  using Phases =
      ::std::conditional_t<is_mbarrier, dcuforge::layer::Mbarrier, dcuforge::layer::Phases<31>>;

 public:
  using arrival_token = uint64_t;

  barrier() = default;
  barrier(const barrier&) = delete;
  barrier& operator=(const barrier&) = delete;
  DCUFORGE_ANYWHERE constexpr barrier(ptrdiff_t expected, Completion completion = Completion())
      : HeldCompletion<Completion>{completion}, state(Phases::initial(expected)) {
    if (expected > max()) __builtin_trap();
  }
  friend DCUFORGE_ANYWHERE void init(barrier* place, ptrdiff_t expected) {
    new (place) barrier(expected);
  }
  friend DCUFORGE_ANYWHERE void init(barrier* place, ptrdiff_t expected, Completion completion) {
    new (place) barrier(expected, completion);
  }
  DCUFORGE_ANYWHERE static constexpr ptrdiff_t max() { return Phases::most; }

  DCUFORGE_ANYWHERE arrival_token arrive(ptrdiff_t count = 1) {
    return take(Phases::arrival(count));
  }
  DCUFORGE_ANYWHERE void arrive_and_drop() { take(Phases::last_arrival(1)); }
  DCUFORGE_ANYWHERE void arrive_and_wait() { wait(arrive()); }

  DCUFORGE_ANYWHERE void wait(arrival_token&& token) const {
    wait_parity(Phases::parity_of(token));
  }
  DCUFORGE_ANYWHERE void wait_parity(bool parity) const {
    dcuforge::layer::poll_until([&] { return Phases::has_completed(&state, parity); });
  }

  template <class Duration>
  DCUFORGE_ANYWHERE bool try_wait_parity_for(bool parity, const Duration& limit) const {
    return dcuforge::layer::poll_for(limit, [&] { return Phases::has_completed(&state, parity); });
  }
  template <class Duration>
  DCUFORGE_ANYWHERE bool try_wait_for(arrival_token&& token, const Duration& limit) const {
    return try_wait_parity_for(Phases::parity_of(token), limit);
  }
  template <class Time>
  DCUFORGE_ANYWHERE bool try_wait_parity_until(bool parity, const Time& deadline) const {
    return try_wait_parity_for(parity, dcuforge::layer::time_left(deadline));
  }
  template <class Time>
  DCUFORGE_ANYWHERE bool try_wait_until(arrival_token&& token, const Time& deadline) const {
    return try_wait_parity_until(Phases::parity_of(token), deadline);
  }

 private:
  DCUFORGE_ANYWHERE arrival_token take(uint64_t step) {
    return Phases::take(&state, step, [this] { this->complete(); });
  }

  uint64_t state;
};

namespace std {
template <class Completion = NoCompletion>
class barrier : public cuda::barrier<thread_scope_system, Completion> {
 public:
  using cuda::barrier<thread_scope_system, Completion>::barrier;
};
}  // namespace std

#ifdef DCUFORGE_GPU_COMPILER
namespace device {

DCUFORGE_DEVICE uint64_t* barrier_native_handle(barrier<thread_scope_block>& own) {
  return reinterpret_cast<uint64_t*>(&own);
}

DCUFORGE_DEVICE uint64_t barrier_arrive_tx(barrier<thread_scope_block>& own, ptrdiff_t count,
                                           ptrdiff_t bytes) {
  using dcuforge::layer::Mbarrier;
  return Mbarrier::take(&own, Mbarrier::expected_bytes(bytes) + Mbarrier::arrival(count));
}

DCUFORGE_DEVICE void barrier_expect_tx(barrier<thread_scope_block>& own, ptrdiff_t bytes) {
  barrier_arrive_tx(own, 0, bytes);
}

}  // namespace device
#endif

}  // namespace cuda
