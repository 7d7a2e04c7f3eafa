// What cuda_port/ puts into divergent branches and spin-wait loops.
#pragma once
#include <dcuforge/cuda/lanes.h>

namespace dcuforge::layer {

// For a branch with the same warp collective or barrier on both sides, where the source does
// not tell whether it parts the threads. CUDA would bring them together, and a wavefront cannot.
// So the kernel ends here, and never goes on to a wrong result.
template <class Value, class Choice = Plain<Value>>
DCUFORGE_ANYWHERE Choice same_in_lanes(unsigned mask, Value value) {
  const Choice choice = value;
#ifdef __HIP_DEVICE_COMPILE__
  if (!__builtin_constant_p(choice) && !all_match(mask, choice) && (mask >> lane() & 1))
    __builtin_trap();
#endif
  return choice;
}

template <class Value, class Choice = Plain<Value>>
DCUFORGE_ANYWHERE Choice same_in_wavefront(Value value) {
  const Choice choice = value;
#ifdef __HIP_DEVICE_COMPILE__
  if (!__builtin_constant_p(choice) && wave_lanes_matching(choice) != __ballot(1)) __builtin_trap();
#endif
  return choice;
}

// A loop with this condition keeps all lanes until the last is done.
// So the compiler cannot move a lock's release out.
DCUFORGE_ANYWHERE bool in_any_lane(bool holds) {
#ifdef __HIP_DEVICE_COMPILE__
  return __any(holds);
#else
  return holds;
#endif
}

// What any lane does before this call comes before what any does after it.
DCUFORGE_ANYWHERE void converge() {
#ifdef __HIP_DEVICE_COMPILE__
  sync_lanes();
#endif
}

}  // namespace dcuforge::layer
