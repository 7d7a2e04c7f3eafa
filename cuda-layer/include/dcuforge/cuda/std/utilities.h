// <cuda/cmath>, <cuda/std/utility> and <cuda/std/type_traits>, on which the rest of std/ builds.
#pragma once
#include <utility>

#include <dcuforge/cuda/base.h>

namespace cuda {

template <class Dividend, class Divisor>
DCUFORGE_ANYWHERE constexpr auto ceil_div(Dividend dividend, Divisor divisor) {
  return dividend / divisor + (dividend % divisor != 0);
}

template <class Integer, class Step>
DCUFORGE_ANYWHERE constexpr auto round_up(Integer value, Step step) {
  return ceil_div(value, step) * step;
}
template <class Integer, class Step>
DCUFORGE_ANYWHERE constexpr auto round_down(Integer value, Step step) {
  return value / step * step;
}

namespace std {

using namespace ::std;

#if __cplusplus < 202002L
template <class Type>
struct type_identity {
  using type = Type;
};
template <class Type>
using type_identity_t = typename type_identity<Type>::type;
template <class Type>
struct remove_cvref : remove_cv<remove_reference_t<Type>> {};
template <class Type>
using remove_cvref_t = typename remove_cvref<Type>::type;
constexpr bool is_constant_evaluated() { return __builtin_is_constant_evaluated(); }

template <class Left, class Right>
constexpr bool cmp_less(Left left, Right right) {
  return __int128(left) < __int128(right);
}
#define DCUFORGE_COMPARISON(name, result)       \
  template <class Left, class Right>            \
  constexpr bool name(Left left, Right right) { \
    return result;                              \
  }
DCUFORGE_COMPARISON(cmp_greater, std::cmp_less(right, left))
DCUFORGE_COMPARISON(cmp_less_equal, !std::cmp_less(right, left))
DCUFORGE_COMPARISON(cmp_greater_equal, !std::cmp_less(left, right))
DCUFORGE_COMPARISON(cmp_equal, __int128(left) == __int128(right))
DCUFORGE_COMPARISON(cmp_not_equal, __int128(left) != __int128(right))
#undef DCUFORGE_COMPARISON
#endif

template <class Enumeration>
DCUFORGE_WINS constexpr auto to_underlying(Enumeration value) {
  return static_cast<underlying_type_t<Enumeration>>(value);
}

#ifdef DCUFORGE_GPU_COMPILER
// The host's library took these before the GPU's overloads were declared.
using ::memcpy;
using ::memset;

template <class Value>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr void swap(Value& left, Value& right) {
  Value kept = static_cast<Value&&>(left);
  left = static_cast<Value&&>(right);
  right = static_cast<Value&&>(kept);
}

template <class Value, class New = Value>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Value exchange(Value& place, New&& value) {
  Value old = static_cast<Value&&>(place);
  place = static_cast<New&&>(value);
  return old;
}
#endif

}  // namespace std
}  // namespace cuda

// The four comparisons that follow from `==` and `<`.
#define DCUFORGE_OTHER_COMPARISONS(Left, Right, ...)                \
  template <__VA_ARGS__>                                            \
  constexpr bool operator!=(const Left& left, const Right& right) { \
    return !(left == right);                                        \
  }                                                                 \
  template <__VA_ARGS__>                                            \
  constexpr bool operator>(const Left& left, const Right& right) {  \
    return right < left;                                            \
  }                                                                 \
  template <__VA_ARGS__>                                            \
  constexpr bool operator<=(const Left& left, const Right& right) { \
    return !(right < left);                                         \
  }                                                                 \
  template <__VA_ARGS__>                                            \
  constexpr bool operator>=(const Left& left, const Right& right) { \
    return !(left < right);                                         \
  }
// Lets a type with commas be one argument of a macro.
#define DCUFORGE_TYPE(...) __VA_ARGS__
