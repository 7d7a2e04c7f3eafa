// The operators of a 16-bit float or of a pair, in terms of its intrinsics.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

// clang-format off: it takes `Type&` after `operator sign` for an expression.
#define DCUFORGE_ARITHMETIC_OPERATOR(Type, sign, function)                                  \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Type operator sign(const Type& left, const Type& right) { \
    return function(left, right);                                                           \
  }                                                                                         \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Type& operator sign##=(Type& left, const Type& right) {   \
    return left = function(left, right);                                                    \
  }

#define DCUFORGE_STEP_OPERATOR(Type, sign, function, one)                \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Type& operator sign(Type& value) {     \
    return value = function(value, one);                                 \
  }                                                                      \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Type operator sign(Type& value, int) { \
    const Type old = value;                                              \
    sign value;                                                          \
    return old;                                                          \
  }
// clang-format on

#define DCUFORGE_COMPARING_OPERATOR(Type, sign, function)                                   \
  DCUFORGE_WINS DCUFORGE_ANYWHERE bool operator sign(const Type& left, const Type& right) { \
    return function(left, right);                                                           \
  }

// `count` is 2 for a pair, and else empty. A pair's comparisons begin with __hb.
#define DCUFORGE_OPERATORS(Type, count, compare, one)                                 \
  DCUFORGE_ARITHMETIC_OPERATOR(Type, +, __hadd##count)                                \
  DCUFORGE_ARITHMETIC_OPERATOR(Type, -, __hsub##count)                                \
  DCUFORGE_ARITHMETIC_OPERATOR(Type, *, __hmul##count)                                \
  DCUFORGE_ARITHMETIC_OPERATOR(Type, /, __h##count##div)                              \
  DCUFORGE_STEP_OPERATOR(Type, ++, __hadd##count, one)                                \
  DCUFORGE_STEP_OPERATOR(Type, --, __hsub##count, one)                                \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Type operator+(const Type& value) { return value; } \
  DCUFORGE_WINS DCUFORGE_ANYWHERE Type operator-(const Type& value) {                 \
    return __hneg##count(value);                                                      \
  }                                                                                   \
  DCUFORGE_COMPARING_OPERATOR(Type, ==, compare##eq##count)                           \
  DCUFORGE_COMPARING_OPERATOR(Type, !=, compare##neu##count)                          \
  DCUFORGE_COMPARING_OPERATOR(Type, <, compare##lt##count)                            \
  DCUFORGE_COMPARING_OPERATOR(Type, <=, compare##le##count)                           \
  DCUFORGE_COMPARING_OPERATOR(Type, >, compare##gt##count)                            \
  DCUFORGE_COMPARING_OPERATOR(Type, >=, compare##ge##count)
