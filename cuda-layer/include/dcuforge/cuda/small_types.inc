// The classes that CUDA has alike for half and for bfloat16. The including header defines:
//   DCUFORGE_ONE, DCUFORGE_TWO          their names
//   DCUFORGE_ONE_RAW, DCUFORGE_TWO_RAW  the names of the structs that hold their bits
//   DCUFORGE_NUMBER                     the type that conversions.h computes with
//   DCUFORGE_CONVERTS                   if they convert to and from C++'s numbers
//   DCUFORGE_OWN_MEMBERS                the member __x, and any that only this type has

struct alignas(2) DCUFORGE_ONE_RAW {
  unsigned short x;
};
struct alignas(4) DCUFORGE_TWO_RAW {
  unsigned short x, y;
};

struct alignas(2) DCUFORGE_ONE {
  DCUFORGE_ONE() = default;
  DCUFORGE_ANYWHERE constexpr DCUFORGE_ONE(const DCUFORGE_ONE_RAW& raw) : __x(raw.x) {}
  DCUFORGE_ANYWHERE DCUFORGE_ONE& operator=(const DCUFORGE_ONE_RAW& raw) {
    __x = raw.x;
    return *this;
  }
  DCUFORGE_ANYWHERE volatile DCUFORGE_ONE& operator=(const DCUFORGE_ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }
  DCUFORGE_ANYWHERE operator DCUFORGE_ONE_RAW() const { return {__x}; }
  DCUFORGE_ANYWHERE operator DCUFORGE_ONE_RAW() const volatile { return {__x}; }

#ifdef DCUFORGE_CONVERTS
  DCUFORGE_ANYWHERE DCUFORGE_ONE(float value)
      : __x(dcuforge::layer::bits_of(dcuforge::layer::nearest<DCUFORGE_NUMBER>(value))) {}
  template <class Number, class = dcuforge::layer::If<std::is_arithmetic<Number>::value>>
  DCUFORGE_ANYWHERE DCUFORGE_ONE(Number value)
      : __x(dcuforge::layer::bits_of(dcuforge::layer::converted<DCUFORGE_NUMBER>(+value))) {}
  DCUFORGE_ANYWHERE DCUFORGE_ONE& operator=(float value) { return *this = DCUFORGE_ONE(value); }
  template <class Number, class = dcuforge::layer::If<std::is_arithmetic<Number>::value>>
  DCUFORGE_ANYWHERE DCUFORGE_ONE& operator=(Number value) {
    return *this = DCUFORGE_ONE(value);
  }
  DCUFORGE_ANYWHERE operator float() const {
    return dcuforge::layer::widened(dcuforge::layer::bit_cast<DCUFORGE_NUMBER>(__x));
  }

// HIP's functions are not overloaded for this type, and are reached through a float.
#ifndef DCUFORGE_PORTED
#define DCUFORGE_TO_INTEGER(Integer)                                                   \
  DCUFORGE_ANYWHERE operator Integer() const {                                         \
    return dcuforge::layer::converted<Integer>(operator float(), dcuforge::layer::rz); \
  }
  DCUFORGE_EACH_INTEGER(DCUFORGE_TO_INTEGER)
#undef DCUFORGE_TO_INTEGER
  DCUFORGE_ANYWHERE constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#endif
#endif

  DCUFORGE_OWN_MEMBERS
};

struct alignas(4) DCUFORGE_TWO {
  DCUFORGE_ONE x, y;

  DCUFORGE_TWO() = default;
  DCUFORGE_ANYWHERE constexpr DCUFORGE_TWO(const DCUFORGE_ONE& low, const DCUFORGE_ONE& high)
      : x(low), y(high) {}
  DCUFORGE_ANYWHERE constexpr DCUFORGE_TWO(const DCUFORGE_TWO_RAW& raw)
      : x(DCUFORGE_ONE_RAW{raw.x}), y(DCUFORGE_ONE_RAW{raw.y}) {}
  DCUFORGE_ANYWHERE operator DCUFORGE_TWO_RAW() const {
    return dcuforge::layer::bit_cast<DCUFORGE_TWO_RAW>(*this);
  }
};

#ifdef DCUFORGE_CONVERTS
// For `sum += value`, clang cannot choose among the conversions.
#define DCUFORGE_INTO_FLOAT(assignment)                                             \
  template <class Float, class Small,                                               \
            dcuforge::layer::If<std::is_floating_point<Float>::value &&             \
                                    std::is_same<Small, DCUFORGE_ONE>::value,       \
                                DCUFORGE_ONE*> = nullptr>                           \
  DCUFORGE_ANYWHERE Float& operator assignment(Float & left, const Small & right) { \
    return left assignment float(right);                                            \
  }
DCUFORGE_INTO_FLOAT(+=)
DCUFORGE_INTO_FLOAT(-=)
DCUFORGE_INTO_FLOAT(*=)
DCUFORGE_INTO_FLOAT(/=)
#undef DCUFORGE_INTO_FLOAT
#endif

#undef DCUFORGE_OWN_MEMBERS
#undef DCUFORGE_CONVERTS
#undef DCUFORGE_NUMBER
#undef DCUFORGE_TWO_RAW
#undef DCUFORGE_ONE_RAW
#undef DCUFORGE_TWO
#undef DCUFORGE_ONE
