// What CUB knows of a number's type. hipCUB does not know CUDA's halves.
#pragma once
#include <dcuforge/cuda/bfloat16.h>
#include <dcuforge/cuda/cub/unchanged.h>
#include <dcuforge/cuda/half.h>

namespace DCUFORGE_CUB {

enum Category { NOT_A_NUMBER, SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING_POINT };

template <class Number>
struct FpLimits {
  DCUFORGE_ANYWHERE static Number Max() { return std::numeric_limits<Number>::max(); }
  DCUFORGE_ANYWHERE static Number Lowest() { return std::numeric_limits<Number>::lowest(); }
};

template <Category Kind, bool IsPrimitive, bool IsNull, class Bits, class Number>
struct BaseTraits {
  using UnsignedBits = Bits;
  static constexpr Category CATEGORY = Kind;
  static constexpr bool PRIMITIVE = IsPrimitive, NULL_TYPE = IsNull;
  static constexpr Bits HIGH_BIT = Kind == UNSIGNED_INTEGER ? 0 : Bits(1) << (8 * sizeof(Bits) - 1),
                        LOWEST_KEY = Kind == FLOATING_POINT ? Bits(-1) : HIGH_BIT,
                        MAX_KEY = Bits(-1) ^ HIGH_BIT;

  // To bits that are in the numbers' order, and back.
  DCUFORGE_ANYWHERE static Bits TwiddleIn(Bits key) {
    return Kind == FLOATING_POINT && (key & HIGH_BIT) ? ~key : key ^ HIGH_BIT;
  }
  DCUFORGE_ANYWHERE static Bits TwiddleOut(Bits key) {
    return Kind == FLOATING_POINT && !(key & HIGH_BIT) ? ~key : key ^ HIGH_BIT;
  }
  DCUFORGE_ANYWHERE static Number Max() { return FpLimits<Number>::Max(); }
  DCUFORGE_ANYWHERE static Number Lowest() { return FpLimits<Number>::Lowest(); }
};

template <bool IsPrimitive, bool IsNull, class Bits, class Number>
struct BaseTraits<NOT_A_NUMBER, IsPrimitive, IsNull, Bits, Number> {
  static constexpr Category CATEGORY = NOT_A_NUMBER;
  static constexpr bool PRIMITIVE = IsPrimitive, NULL_TYPE = IsNull;
};

template <class Number>
struct NumericTraits
    : BaseTraits<std::is_floating_point<Number>::value ? FLOATING_POINT
                 : std::is_signed<Number>::value       ? SIGNED_INTEGER
                 : std::is_unsigned<Number>::value     ? UNSIGNED_INTEGER
                                                       : NOT_A_NUMBER,
                 std::is_arithmetic<Number>::value, std::is_same<Number, NullType>::value,
                 dcuforge::layer::Word<sizeof(Number)>, Number> {};

template <class Number>
struct Traits : NumericTraits<std::remove_cv_t<Number>> {};

namespace details {

// The type with the same bits that rocPRIM can sort.
template <class Key>
struct Sorted {
  using Type = Key;
};

}  // namespace details

#define DCUFORGE_SMALL_FLOAT(Number, Hips, largest)                                                \
  template <>                                                                                      \
  struct FpLimits<Number> {                                                                        \
    DCUFORGE_ANYWHERE static Number Max() {                                                        \
      return dcuforge::layer::bit_cast<Number, unsigned short>(largest);                           \
    }                                                                                              \
    DCUFORGE_ANYWHERE static Number Lowest() {                                                     \
      return dcuforge::layer::bit_cast<Number, unsigned short>(0x8000 | largest);                  \
    }                                                                                              \
  };                                                                                               \
  template <>                                                                                      \
  struct NumericTraits<Number> : BaseTraits<FLOATING_POINT, true, false, unsigned short, Number> { \
  };                                                                                               \
  template <>                                                                                      \
  struct details::Sorted<Number> {                                                                 \
    using Type = Hips;                                                                             \
  };
DCUFORGE_SMALL_FLOAT(__half, dcuforge::layer::HipsHalf, 0x7bff)
DCUFORGE_SMALL_FLOAT(__nv_bfloat16, dcuforge::layer::HipsBfloat16, 0x7f7f)
#undef DCUFORGE_SMALL_FLOAT

}  // namespace DCUFORGE_CUB
