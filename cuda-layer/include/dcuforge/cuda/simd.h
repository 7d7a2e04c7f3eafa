// CUDA's SIMD intrinsics: the same operation on each byte or each half of a word.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

template <class Part>
DCUFORGE_DEVICE int part_at(unsigned word, int shift) {
  return static_cast<Part>(word >> shift);
}

template <class Part, class Operation, class... Words>
DCUFORGE_DEVICE unsigned for_each_part(Operation operation, Words... words) {
  unsigned result = 0;
  for (int shift = 0; shift < 32; shift += 8 * sizeof(Part)) {
    result |= unsigned(Word<sizeof(Part)>(operation(part_at<Part>(words, shift)...))) << shift;
  }
  return result;
}

template <class Part>
DCUFORGE_DEVICE unsigned sum_of_parts(unsigned word) {
  unsigned total = 0;
  for (int shift = 0; shift < 32; shift += 8 * sizeof(Part))
    total += Word<sizeof(Part)>(word >> shift);
  return total;
}

}  // namespace dcuforge::layer

#define DCUFORGE_UNARY(name, Part, result)                                           \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned name(unsigned word) {                       \
    return dcuforge::layer::for_each_part<Part>([](int x) { return result; }, word); \
  }
#define DCUFORGE_BINARY(name, Part, result)                                                        \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned name(unsigned left, unsigned right) {                     \
    return dcuforge::layer::for_each_part<Part>([](int x, int y) { return result; }, left, right); \
  }
#define DCUFORGE_COMPARISON(name, Part, test)            \
  DCUFORGE_BINARY(__vcmp##name, Part, x test y ? -1 : 0) \
  DCUFORGE_BINARY(__vset##name, Part, x test y)

// `kind` is s or u with the count of parts, as in the intrinsics' names.
// clang 19 miscompiles the difference of two bytes if it is written with a comparison.
#define DCUFORGE_OF_EITHER_SIGN(Part, kind)                                            \
  DCUFORGE_BINARY(__vabsdiff##kind, Part, __builtin_abs(x - y))                        \
  DCUFORGE_BINARY(__vavg##kind, Part, (x + y + (x + y >= 0)) >> 1)                     \
  DCUFORGE_BINARY(__vmax##kind, Part, x > y ? x : y)                                   \
  DCUFORGE_BINARY(__vmin##kind, Part, x < y ? x : y)                                   \
  DCUFORGE_COMPARISON(ge##kind, Part, >=)                                              \
  DCUFORGE_COMPARISON(gt##kind, Part, >)                                               \
  DCUFORGE_COMPARISON(le##kind, Part, <=)                                              \
  DCUFORGE_COMPARISON(lt##kind, Part, <)                                               \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned __vsad##kind(unsigned left, unsigned right) { \
    return dcuforge::layer::sum_of_parts<Part>(__vabsdiff##kind(left, right));         \
  }

#define DCUFORGE_OF_SIZE(Signed, Unsigned, count)                                           \
  DCUFORGE_OF_EITHER_SIGN(Signed, s##count)                                                 \
  DCUFORGE_OF_EITHER_SIGN(Unsigned, u##count)                                               \
  DCUFORGE_COMPARISON(eq##count, Unsigned, ==)                                              \
  DCUFORGE_COMPARISON(ne##count, Unsigned, !=)                                              \
  DCUFORGE_UNARY(__vabs##count, Signed, x < 0 ? -x : x)                                     \
  DCUFORGE_UNARY(__vneg##count, Signed, -x)                                                 \
  DCUFORGE_UNARY(__vabsss##count, Signed, dcuforge::layer::clamped<Signed>(x < 0 ? -x : x)) \
  DCUFORGE_UNARY(__vnegss##count, Signed, dcuforge::layer::clamped<Signed>(-x))             \
  DCUFORGE_BINARY(__vadd##count, Unsigned, x + y)                                           \
  DCUFORGE_BINARY(__vsub##count, Unsigned, x - y)                                           \
  DCUFORGE_BINARY(__vhaddu##count, Unsigned, (x + y) >> 1)                                  \
  DCUFORGE_BINARY(__vaddss##count, Signed, dcuforge::layer::clamped<Signed>(x + y))         \
  DCUFORGE_BINARY(__vsubss##count, Signed, dcuforge::layer::clamped<Signed>(x - y))         \
  DCUFORGE_BINARY(__vaddus##count, Unsigned, dcuforge::layer::clamped<Unsigned>(x + y))     \
  DCUFORGE_BINARY(__vsubus##count, Unsigned, dcuforge::layer::clamped<Unsigned>(x - y))

DCUFORGE_OF_SIZE(short, unsigned short, 2)
DCUFORGE_OF_SIZE(signed char, unsigned char, 4)

// Those for dynamic programming, on a whole word or on its halves.
#define DCUFORGE_OF_THREE(name, Whole, Part, result)                                 \
  DCUFORGE_WINS DCUFORGE_DEVICE Whole name(Whole first, Whole second, Whole third) { \
    const auto operation = [](Part x, Part y, Part z) { return result; };            \
    if (sizeof(Part) == 4) return operation(first, second, third);                   \
    return dcuforge::layer::for_each_part<Part>(operation, first, second, third);    \
  }
#define DCUFORGE_EXTREME(extreme, kind, Whole, Part)                                       \
  DCUFORGE_OF_THREE(__vi##extreme##3##kind, Whole, Part, (extreme)((extreme)(+x, +y), +z)) \
  DCUFORGE_OF_THREE(__viadd##extreme##kind, Whole, Part,                                   \
                    (extreme)(+static_cast<Part>(unsigned(x) + unsigned(y)), +z))
#define DCUFORGE_RECTIFIED(extreme, kind, Whole)                                                 \
  DCUFORGE_WINS DCUFORGE_DEVICE Whole __vi##extreme##3##kind##_relu(Whole x, Whole y, Whole z) { \
    return __vimax3##kind(__vi##extreme##3##kind(x, y, z), 0, 0);                                \
  }                                                                                              \
  DCUFORGE_WINS DCUFORGE_DEVICE Whole __viadd##extreme##kind##_relu(Whole x, Whole y, Whole z) { \
    return __vimax3##kind(__viadd##extreme##kind(x, y, z), 0, 0);                                \
  }                                                                                              \
  DCUFORGE_WINS DCUFORGE_DEVICE Whole __vi##extreme##kind##_relu(Whole x, Whole y) {             \
    return __vi##extreme##3##kind##_relu(x, y, y);                                               \
  }
#define DCUFORGE_TELLING_HALVES(name, order, Part)                                         \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned name(unsigned x, unsigned y, bool* high_is_first, \
                                              bool* low_is_first) {                        \
    *high_is_first =                                                                       \
        dcuforge::layer::part_at<Part>(x, 16) order dcuforge::layer::part_at<Part>(y, 16); \
    *low_is_first =                                                                        \
        dcuforge::layer::part_at<Part>(x, 0) order dcuforge::layer::part_at<Part>(y, 0);   \
    return ((*high_is_first ? x : y) & 0xffff0000) | ((*low_is_first ? x : y) & 0xffff);   \
  }
#define DCUFORGE_WITH_ORDER(extreme, order)                                              \
  DCUFORGE_TELLING_HALVES(__vib##extreme##_s16x2, order, short)                          \
  DCUFORGE_TELLING_HALVES(__vib##extreme##_u16x2, order, unsigned short)                 \
  DCUFORGE_EXTREME(extreme, _s32, int, int)                                              \
  DCUFORGE_EXTREME(extreme, _u32, unsigned, unsigned)                                    \
  DCUFORGE_EXTREME(extreme, _s16x2, unsigned, short)                                     \
  DCUFORGE_EXTREME(extreme, _u16x2, unsigned, unsigned short)                            \
  DCUFORGE_RECTIFIED(extreme, _s32, int)                                                 \
  DCUFORGE_RECTIFIED(extreme, _s16x2, unsigned)                                          \
  DCUFORGE_WINS DCUFORGE_DEVICE int __vib##extreme##_s32(int x, int y, bool* is_first) { \
    return (*is_first = x order y) ? x : y;                                              \
  }                                                                                      \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned __vib##extreme##_u32(unsigned x, unsigned y,    \
                                                              bool* is_first) {          \
    return (*is_first = x order y) ? x : y;                                              \
  }
DCUFORGE_WITH_ORDER(max, >=)
DCUFORGE_WITH_ORDER(min, <=)

#undef DCUFORGE_WITH_ORDER
#undef DCUFORGE_TELLING_HALVES
#undef DCUFORGE_RECTIFIED
#undef DCUFORGE_EXTREME
#undef DCUFORGE_OF_THREE
#undef DCUFORGE_OF_SIZE
#undef DCUFORGE_OF_EITHER_SIGN
#undef DCUFORGE_COMPARISON
#undef DCUFORGE_BINARY
#undef DCUFORGE_UNARY
