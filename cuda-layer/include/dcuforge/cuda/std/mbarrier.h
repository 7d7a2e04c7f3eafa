// The C functions of cuda_awbarrier.h.
#pragma once
#include <dcuforge/cuda/ptx/barriers.h>
#include <dcuforge/cuda/std/polling.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

DCUFORGE_ANYWHERE constexpr uint32_t __mbarrier_maximum_count() { return (1 << 14) - 1; }

DCUFORGE_DEVICE void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  dcuforge::ptx::init_mbarrier(barrier, count);
}
DCUFORGE_DEVICE void __mbarrier_inval(__mbarrier_t*) {}

DCUFORGE_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  using dcuforge::layer::Mbarrier;
  return Mbarrier::take(barrier, Mbarrier::arrival(1));
}
DCUFORGE_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  using dcuforge::layer::Mbarrier;
  return Mbarrier::take(barrier, Mbarrier::last_arrival(1));
}
DCUFORGE_DEVICE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  return dcuforge::layer::Mbarrier::pending_count(token);
}

DCUFORGE_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  return dcuforge::layer::Mbarrier::has_completed(barrier, parity);
}
DCUFORGE_DEVICE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __mbarrier_test_wait_parity(barrier, dcuforge::layer::Mbarrier::parity_of(token));
}
DCUFORGE_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity,
                                                uint32_t nanoseconds) {
  return dcuforge::layer::poll_for(std::chrono::nanoseconds(nanoseconds),
                                   [=] { return __mbarrier_test_wait_parity(barrier, parity); });
}
DCUFORGE_DEVICE bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token,
                                         uint32_t nanoseconds) {
  const bool parity = dcuforge::layer::Mbarrier::parity_of(token);
  return __mbarrier_try_wait_parity(barrier, parity, nanoseconds);
}

DCUFORGE_DEVICE void __pipeline_arrive_on(__mbarrier_t*) { dcuforge::ptx::publish_copies(); }
