// CUB's operators, and what one thread does with its own items.
#pragma once
#include <dcuforge/cuda/cub/hipcub.h>

namespace DCUFORGE_CUB {

// An older hipCUB's take one type and return it, so that a sum of bytes overflows.
#define DCUFORGE_OPERATOR(name, Result, result)                                             \
  struct name {                                                                             \
    template <class Left, class Right>                                                      \
    DCUFORGE_ANYWHERE constexpr auto operator()(const Left& left, const Right& right) const \
        -> Result {                                                                         \
      return result;                                                                        \
    }                                                                                       \
  };
#define DCUFORGE_COMMON std::common_type_t<Left, Right>
DCUFORGE_OPERATOR(Sum, decltype(left + right), left + right)
DCUFORGE_OPERATOR(Difference, decltype(left - right), left - right)
DCUFORGE_OPERATOR(Division, decltype(left / right), left / right)
DCUFORGE_OPERATOR(Equality, bool, left == right)
DCUFORGE_OPERATOR(Inequality, bool, left != right)
DCUFORGE_OPERATOR(Max, DCUFORGE_COMMON, right > left ? right : left)
DCUFORGE_OPERATOR(Min, DCUFORGE_COMMON, right < left ? right : left)
#undef DCUFORGE_COMMON
#undef DCUFORGE_OPERATOR

template <int Count, class Item, class Combine, class Total>
DCUFORGE_DEVICE auto ThreadReduce(const Item (&items)[Count], Combine combine, Total prefix) {
  std::decay_t<decltype(combine(prefix, items[0]))> total = prefix;
  for (const Item& item : items) total = combine(total, item);
  return total;
}

template <int Count, class Item, class Combine>
DCUFORGE_DEVICE auto ThreadReduce(const Item (&items)[Count], Combine combine) {
  std::decay_t<decltype(combine(items[0], items[0]))> total = items[0];
  for (int at = 1; at < Count; ++at) total = combine(total, items[at]);
  return total;
}

}  // namespace DCUFORGE_CUB

namespace hipcub::internal {}
namespace DCUFORGE_CUB::internal {
using namespace ::hipcub::internal;
using DCUFORGE_CUB::ThreadReduce;
}  // namespace DCUFORGE_CUB::internal
