// The loops of <cuda/std/algorithm> and <cuda/std/numeric>.
#pragma once
#include <functional>

#include <dcuforge/cuda/std/utilities.h>

#if __cplusplus < 202002L && defined(DCUFORGE_GPU_COMPILER)
namespace cuda::std {

template <class Input, class Value, class Combine = plus<>>
DCUFORGE_WINS constexpr Value accumulate(Input at, Input end, Value total, Combine combine = {}) {
  for (; at != end; ++at) total = combine(total, *at);
  return total;
}

template <class Input, class Value = decay_t<decltype(*declval<Input>())>, class Combine = plus<>>
DCUFORGE_WINS constexpr Value reduce(Input at, Input end, Value total = {}, Combine combine = {}) {
  return std::accumulate(at, end, total, combine);
}

template <class Left, class Right, class Value, class Add = plus<>, class Multiply = multiplies<>>
DCUFORGE_WINS constexpr Value inner_product(Left left, Left end, Right right, Value total,
                                            Add add = {}, Multiply multiply = {}) {
  for (; left != end; ++left, ++right) total = add(total, multiply(*left, *right));
  return total;
}

template <class Output, class Value>
DCUFORGE_WINS constexpr void iota(Output at, Output end, Value value) {
  for (; at != end; ++at, ++value) *at = value;
}

template <class Output, class Value>
DCUFORGE_WINS constexpr void fill(Output at, Output end, const Value& value) {
  for (; at != end; ++at) *at = value;
}

template <class Input, class Output>
DCUFORGE_WINS constexpr Output copy(Input at, Input end, Output target) {
  for (; at != end; ++at, ++target) *target = *at;
  return target;
}

}  // namespace cuda::std
#endif
