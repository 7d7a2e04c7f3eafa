// A barrier in 64 bits of memory that counts arrivals: PTX's mbarrier, and cuda::barrier.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

struct NoCompletion {
  DCUFORGE_ANYWHERE void operator()() const {}
};

// From the lowest bit: the arrivals that are pending, those that each phase expects, the phase's
// parity, and the bytes that are pending. The last may be negative, and so is at the top.
//
// Each step is one addition. With compare-and-swap, a wavefront's lanes would need a round each.
template <unsigned CountBits>
struct Phases {
  // A token is the state from before an arrival.
  using State = unsigned long __attribute__((may_alias));

  static constexpr unsigned long most = (1ul << CountBits) - 1;

  DCUFORGE_ANYWHERE static constexpr State initial(State count) { return count * (1 + expected); }
  DCUFORGE_ANYWHERE static constexpr unsigned pending_count(State token) { return token & most; }
  DCUFORGE_ANYWHERE static constexpr bool parity_of(State token) { return token & parity; }

  // The steps. Their sum is a step too.
  DCUFORGE_ANYWHERE static constexpr State arrival(State count) { return -count; }
  DCUFORGE_ANYWHERE static constexpr State last_arrival(State count) { return -initial(count); }
  DCUFORGE_ANYWHERE static constexpr State expected_bytes(State count) { return count * byte; }
  DCUFORGE_ANYWHERE static constexpr State completed_bytes(State count) { return -count * byte; }

  // The thread that leaves nothing pending runs the completion, and begins the next phase.
  template <class Completion = NoCompletion>
  DCUFORGE_ANYWHERE static State take(void* barrier, State step, Completion&& completion = {}) {
    State* const cell = static_cast<State*>(barrier);
    const State before = __atomic_fetch_add(cell, step, __ATOMIC_ACQ_REL), after = before + step;
    if ((after & ~(most * expected | parity)) == 0) {
      completion();
      const State flip = parity_of(after) ? -parity : parity;
      __atomic_fetch_add(cell, flip + (after / expected & most), __ATOMIC_RELEASE);
    }
    return before;
  }

  // Of the present phase and the one before it.
  DCUFORGE_ANYWHERE static bool has_completed(const void* barrier, bool phase_parity) {
    const State state = __atomic_load_n(static_cast<const State*>(barrier), __ATOMIC_ACQUIRE);
    return parity_of(state) != phase_parity;
  }

 private:
  // The lowest bit of each field.
  static constexpr unsigned long expected = most + 1, parity = expected * expected,
                                 byte = 2 * parity;
};

// With PTX's limits.
using Mbarrier = Phases<20>;

}  // namespace dcuforge::layer
