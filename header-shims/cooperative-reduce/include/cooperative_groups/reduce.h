#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>

#if __has_include(<hip/cooperative_groups/hip_reduce.h>)
#include <hip/cooperative_groups/hip_reduce.h>
#else
namespace cooperative_groups {

#define DCUFORGE_OPERATOR(name, result)                        \
  template <class T>                                           \
  struct name {                                                \
    __device__ T operator()(T a, T b) const { return result; } \
  };
// clang-format off: it takes `a & b` for a reference.
DCUFORGE_OPERATOR(plus, a + b)
// Despite their names, CUDA's `less` and `greater` return a value, not a truth.
DCUFORGE_OPERATOR(less, b < a ? b : a)
DCUFORGE_OPERATOR(greater, a < b ? b : a)
DCUFORGE_OPERATOR(bit_and, a & b)
DCUFORGE_OPERATOR(bit_or, a | b)
DCUFORGE_OPERATOR(bit_xor, a ^ b)
// clang-format on
#undef DCUFORGE_OPERATOR

// Every thread of the tile gets the result.
template <unsigned Size, class Parent, class T, class Operator>
__device__ inline T reduce(const thread_block_tile<Size, Parent>& tile, T value, Operator combine) {
  for (unsigned distance = Size / 2; distance > 0; distance /= 2)
    value = combine(value, tile.shfl_xor(value, distance));
  return value;
}

}  // namespace cooperative_groups
#endif
