// CUDA's min and max, for the host too. They take mixed signs and floats, and convert as the
// operator `<` does. HIP's would cut both sides to int.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

template <class Left, class Right, class Common = decltype(Left() + Right())>
using CommonInteger = If<std::is_integral<Left>::value && std::is_integral<Right>::value, Common>;

}  // namespace dcuforge::layer

// These are no templates, so that they win over std::min under `using namespace std`.
#define DCUFORGE_OF_INTEGERS(name, order, Result, Left, Right)              \
  DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Result(name)(Left x, Right y) { \
    return static_cast<Result>(x) order static_cast<Result>(y) ? x : y;     \
  }
#define DCUFORGE_OF_SIZE(name, order, Signed)                                 \
  DCUFORGE_OF_INTEGERS(name, order, Signed, Signed, Signed)                   \
  DCUFORGE_OF_INTEGERS(name, order, unsigned Signed, unsigned Signed, Signed) \
  DCUFORGE_OF_INTEGERS(name, order, unsigned Signed, Signed, unsigned Signed) \
  DCUFORGE_OF_INTEGERS(name, order, unsigned Signed, unsigned Signed, unsigned Signed)
#define DCUFORGE_OF_FLOATS(name, function, Result, Left, Right) \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Result(name)(Left x, Right y) { return function(x, y); }
#define DCUFORGE_NAMED(name, order, Integer) \
  DCUFORGE_OF_INTEGERS(name, order, Integer, Integer, Integer)

#define DCUFORGE_EXTREME(name, order)                                                            \
  DCUFORGE_OF_SIZE(name, order, int)                                                             \
  DCUFORGE_OF_SIZE(name, order, long)                                                            \
  DCUFORGE_OF_SIZE(name, order, long long)                                                       \
  DCUFORGE_OF_FLOATS(name, __builtin_f##name##f, float, float, float)                            \
  DCUFORGE_OF_FLOATS(name, __builtin_f##name, double, double, float)                             \
  DCUFORGE_OF_FLOATS(name, __builtin_f##name, double, float, double)                             \
  DCUFORGE_OF_FLOATS(name, __builtin_f##name, double, double, double)                            \
  DCUFORGE_NAMED(u##name, order, unsigned)                                                       \
  DCUFORGE_NAMED(ll##name, order, long long)                                                     \
  DCUFORGE_NAMED(ull##name, order, unsigned long long)                                           \
  template <class Left, class Right, class Common = dcuforge::layer::CommonInteger<Left, Right>> \
  DCUFORGE_OF_INTEGERS(name, order, Common, Left, Right)
DCUFORGE_EXTREME(min, <)
DCUFORGE_EXTREME(max, >)

#undef DCUFORGE_EXTREME
#undef DCUFORGE_NAMED
#undef DCUFORGE_OF_FLOATS
#undef DCUFORGE_OF_SIZE
#undef DCUFORGE_OF_INTEGERS
