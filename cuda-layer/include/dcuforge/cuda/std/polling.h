// Waits for another thread, on the GPU or on the host.
#pragma once
#include <dcuforge/cuda/base.h>
#include <sched.h>

#include <chrono>

#ifdef DCUFORGE_GPU_COMPILER
#include <dcuforge/cuda/waits.h>
#endif

namespace dcuforge::layer {

template <class Test>
DCUFORGE_ANYWHERE void poll_until(Test has_happened) {
#ifdef DCUFORGE_DEVICE_PASS
  wait_until(has_happened);
#else
  while (!has_happened()) sched_yield();
#endif
}

// It may run slow, since a timed wait may last longer than was asked.
DCUFORGE_ANYWHERE std::chrono::nanoseconds steady_time() {
#ifdef DCUFORGE_DEVICE_PASS
  constexpr int most_cycles_in_nanosecond = 4;
  return std::chrono::nanoseconds(clock64() / most_cycles_in_nanosecond);
#else
  return std::chrono::steady_clock::now().time_since_epoch();
#endif
}

// Whether it happened in time.
template <class Duration, class Test>
DCUFORGE_ANYWHERE bool poll_for(Duration limit, Test has_happened) {
  // The longest durations overflow as a count of nanoseconds.
  using Seconds = std::chrono::duration<float>;
  const auto start = steady_time();
  bool is_in_time = false;
  poll_until([&] {
    is_in_time = has_happened();
    return is_in_time || Seconds(steady_time() - start) >= Seconds(limit);
  });
  return is_in_time;
}

template <class Clock, class Duration>
DCUFORGE_ANYWHERE auto time_left(const std::chrono::time_point<Clock, Duration>& deadline) {
  return deadline - Clock::now();
}

}  // namespace dcuforge::layer
