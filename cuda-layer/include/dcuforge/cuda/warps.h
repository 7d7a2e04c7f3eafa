// CUDA's warp intrinsics.
// The source's own uses are renamed to these, so HIP's libraries keep their 64 lanes.
#pragma once
#include <dcuforge/cuda/lanes.h>

static constexpr int dcuforge_warpSize = 32;

namespace dcuforge::layer {

// CUDA has no shuffle for less than an int, so such a value is promoted.
template <class Value>
using Moved =
    std::conditional_t<std::is_integral<Value>::value && sizeof(Value) < 4, int, Plain<Value>>;

}  // namespace dcuforge::layer

#define DCUFORGE_SHUFFLE(name, Operand, way)                                                \
  template <class Value, class Result = dcuforge::layer::Moved<Value>>                      \
  DCUFORGE_DEVICE Result dcuforge##name(Value value, Operand operand, int width = 32) {     \
    return dcuforge::layer::shuffled<Result>(dcuforge::layer::Shuffle::way, value, operand, \
                                             width);                                        \
  }                                                                                         \
  template <class Value, class Result = dcuforge::layer::Moved<Value>>                      \
  DCUFORGE_DEVICE Result dcuforge##name##_sync(unsigned, Value value, Operand operand,      \
                                               int width = 32) {                            \
    return dcuforge::layer::shuffled<Result>(dcuforge::layer::Shuffle::way, value, operand, \
                                             width);                                        \
  }
DCUFORGE_SHUFFLE(__shfl, int, idx)
DCUFORGE_SHUFFLE(__shfl_up, unsigned, up)
DCUFORGE_SHUFFLE(__shfl_down, unsigned, down)
DCUFORGE_SHUFFLE(__shfl_xor, int, bfly)
#undef DCUFORGE_SHUFFLE

DCUFORGE_DEVICE unsigned dcuforge__ballot(int holds) { return dcuforge::layer::ballot(holds); }
DCUFORGE_DEVICE int dcuforge__any(int holds) { return dcuforge__ballot(holds) != 0; }
DCUFORGE_DEVICE int dcuforge__all(int holds) { return dcuforge__ballot(!holds) == 0; }
DCUFORGE_DEVICE unsigned dcuforge__ballot_sync(unsigned mask, int holds) {
  return dcuforge__ballot(holds) & mask;
}
DCUFORGE_DEVICE int dcuforge__any_sync(unsigned mask, int holds) {
  return dcuforge__ballot_sync(mask, holds) != 0;
}
DCUFORGE_DEVICE int dcuforge__all_sync(unsigned mask, int holds) {
  return dcuforge__ballot_sync(mask, !holds) == 0;
}
DCUFORGE_DEVICE int dcuforge__uni_sync(unsigned mask, int holds) {
  return dcuforge__all_sync(mask, holds) | dcuforge__all_sync(mask, !holds);
}
DCUFORGE_DEVICE unsigned dcuforge__activemask() { return dcuforge::layer::active_lanes(); }
DCUFORGE_DEVICE void dcuforge__syncwarp(unsigned = dcuforge::layer::all_lanes) {
  dcuforge::layer::sync_lanes();
}

template <class Value>
DCUFORGE_DEVICE unsigned dcuforge__match_any_sync(unsigned mask, Value value) {
  return dcuforge::layer::lanes_matching<dcuforge::layer::Moved<Value>>(mask, value);
}

template <class Value>
DCUFORGE_DEVICE unsigned dcuforge__match_all_sync(unsigned mask, Value value, int* all_match) {
  *all_match = dcuforge::layer::all_match<dcuforge::layer::Moved<Value>>(mask, value);
  return *all_match ? mask & dcuforge__activemask() : 0;
}

#define DCUFORGE_REDUCTION(name, Integer, result)                                            \
  DCUFORGE_DEVICE Integer dcuforge__reduce_##name##_sync(unsigned mask, Integer value) {     \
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
