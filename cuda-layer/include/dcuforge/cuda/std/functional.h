// <cuda/functional> and <cuda/std/functional>
#pragma once
#include <dcuforge/cuda/std/utilities.h>

namespace cuda {

#define DCUFORGE_CHOOSING(name, takes_right)                                                    \
  template <class Value = void>                                                                 \
  struct name {                                                                                 \
    template <class Left, class Right, class Common = ::std::common_type_t<Left, Right>,        \
              class Result = ::std::conditional_t<::std::is_void<Value>::value, Common, Value>> \
    DCUFORGE_ANYWHERE constexpr Result operator()(const Left& one, const Right& other) const {  \
      const Result left = one, right = other;                                                   \
      return takes_right ? right : left;                                                        \
    }                                                                                           \
  };
DCUFORGE_CHOOSING(maximum, left < right)
DCUFORGE_CHOOSING(minimum, !(left < right))
#undef DCUFORGE_CHOOSING

template <class Result, class Function>
struct ProclaimedFunction {
  Function function;
  template <class... Arguments>
  constexpr Result operator()(Arguments&&... arguments) const {
    return function(static_cast<Arguments&&>(arguments)...);
  }
};
template <class Result, class Function>
constexpr ProclaimedFunction<Result, Function> proclaim_return_type(Function function) {
  return {function};
}

namespace std {

struct identity {
  using is_transparent = void;
  template <class Value>
  constexpr Value&& operator()(Value&& value) const {
    return static_cast<Value&&>(value);
  }
};

template <class Function, class... Arguments,
          class = dcuforge::layer::If<!is_member_pointer<decay_t<Function>>::value>>
DCUFORGE_WINS constexpr decltype(auto) invoke(Function&& function, Arguments&&... arguments) {
  return static_cast<Function&&>(function)(static_cast<Arguments&&>(arguments)...);
}

}  // namespace std
}  // namespace cuda
