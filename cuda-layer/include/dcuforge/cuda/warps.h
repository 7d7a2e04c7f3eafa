// CUDA's warp intrinsics.
// HIP's own have other names in HIP's view, so its libraries keep their 64 lanes.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/collectives.h>

#if DCUFORGE_WARP != 64
static constexpr int warpSize = 32;

namespace dcuforge::layer {

// CUDA has no shuffle for less than an int, so such a value is promoted.
template <class Value>
using Moved =
    std::conditional_t<std::is_integral<Value>::value && sizeof(Value) < 4, int, Plain<Value>>;

}  // namespace dcuforge::layer

#define DCUFORGE_SHUFFLE(name, Operand, way)                                                \
  template <class Value, class Result = dcuforge::layer::Moved<Value>>                      \
  DCUFORGE_DEVICE Result name(Value value, Operand operand, int width = 32) {               \
    using namespace dcuforge::layer;                                                        \
    meet(Collective::unmasked);                                                             \
    return from_wave_lane<Result>(value, source_within(width, Collective::way, operand));   \
  }                                                                                         \
  template <class Value, class Result = dcuforge::layer::Moved<Value>>                      \
  DCUFORGE_DEVICE Result name##_sync(unsigned mask, Value value, Operand operand,           \
                                     int width = 32) {                                      \
    return dcuforge::layer::shuffled<Result>(dcuforge::layer::Collective::way, mask, value, \
                                             operand, width);                               \
  }
DCUFORGE_SHUFFLE(__shfl, int, idx)
DCUFORGE_SHUFFLE(__shfl_up, unsigned, up)
DCUFORGE_SHUFFLE(__shfl_down, unsigned, down)
DCUFORGE_SHUFFLE(__shfl_xor, int, bfly)
#undef DCUFORGE_SHUFFLE

DCUFORGE_DEVICE unsigned __ballot(int holds) { return dcuforge::layer::unmasked_vote(holds); }
DCUFORGE_DEVICE int __any(int holds) { return __ballot(holds) != 0; }
DCUFORGE_DEVICE int __all(int holds) { return __ballot(!holds) == 0; }
DCUFORGE_DEVICE unsigned __ballot_sync(unsigned mask, int holds) {
  return dcuforge::layer::voted(mask, holds);
}
DCUFORGE_DEVICE int __any_sync(unsigned mask, int holds) { return __ballot_sync(mask, holds) != 0; }
DCUFORGE_DEVICE int __all_sync(unsigned mask, int holds) {
  return __ballot_sync(mask, !holds) == 0;
}
DCUFORGE_DEVICE int __uni_sync(unsigned mask, int holds) {
  return dcuforge::layer::is_unanimous(mask, holds);
}
DCUFORGE_DEVICE unsigned __activemask() { return dcuforge::layer::active_lanes(); }
DCUFORGE_DEVICE void __syncwarp(unsigned mask = dcuforge::layer::all_lanes) {
  dcuforge::layer::sync_lanes(mask);
}

template <class Value>
DCUFORGE_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {
  return dcuforge::layer::lanes_matching<dcuforge::layer::Moved<Value>>(mask, value);
}

template <class Value>
DCUFORGE_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int* all_match) {
  const unsigned lanes = dcuforge::layer::all_matching<dcuforge::layer::Moved<Value>>(mask, value);
  *all_match = lanes != 0;
  return lanes;
}

#define DCUFORGE_REDUCTION(name, Integer, result)                                            \
  DCUFORGE_DEVICE Integer __reduce_##name##_sync(unsigned mask, Integer value) {             \
    return dcuforge::layer::reduced(mask, value,                                             \
                                    [](Integer x, Integer y) -> Integer { return result; }); \
  }
// clang-format off: it takes `x & y` for a reference.
DCUFORGE_REDUCTION(add, unsigned, x + y)
DCUFORGE_REDUCTION(add, int, unsigned(x) + y)
DCUFORGE_REDUCTION(min, unsigned, x < y ? x : y)
DCUFORGE_REDUCTION(min, int, x < y ? x : y)
DCUFORGE_REDUCTION(max, unsigned, x > y ? x : y)
DCUFORGE_REDUCTION(max, int, x > y ? x : y)
DCUFORGE_REDUCTION(and, unsigned, x & y)
DCUFORGE_REDUCTION(or, unsigned, x | y)
DCUFORGE_REDUCTION(xor, unsigned, x ^ y)
// clang-format on
#undef DCUFORGE_REDUCTION
#endif
