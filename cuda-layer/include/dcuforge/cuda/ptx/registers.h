// A PTX register is bits with no type. Each instruction says how it reads them.
#pragma once
#include <dcuforge/cuda/conversions.h>

namespace dcuforge::ptx {

using namespace layer;

// The lowest bits of a register.
template <class Value, class Register>
DCUFORGE_DEVICE Value read(Register bits) {
  if constexpr (std::is_same<Value, bool>::value) {
    return bits != 0;
  } else {
    return bit_cast<Value>(static_cast<Word<sizeof(Value)>>(bits));
  }
}

// A register that is wider than the value gets its sign.
template <class Register, class Value>
DCUFORGE_DEVICE void write(Register& bits, Value value) {
  if constexpr (std::is_integral<Value>::value) {
    bits = static_cast<Register>(value);
  } else {
    bits = bits_of(value);
  }
}

template <class Value>
DCUFORGE_DEVICE unsigned pair_of(Value low, Value high) {
  return bits_of(low) | unsigned(bits_of(high)) << 8 * sizeof(Value);
}

// An operand of the C++ statement, as the register that its constraint names.
template <class Register, class Value>
DCUFORGE_DEVICE Register operand(Value value) {
  if constexpr (std::is_pointer<Value>::value) {
    return static_cast<Register>(reinterpret_cast<size_t>(value));
  } else if constexpr (std::is_integral<Plain<Value>>::value || std::is_enum<Value>::value) {
    return static_cast<Register>(static_cast<Plain<Value>>(value));
  } else {
    return bit_cast<Register>(value);
  }
}

template <class Value, class Register>
DCUFORGE_DEVICE void assign(Value& target, Register bits) {
  using Bare = std::remove_cv_t<Value>;
  if constexpr (std::is_integral<Bare>::value) {
    target = static_cast<Bare>(bits);
  } else {
    target = bit_cast<Bare>(bits);
  }
}

}  // namespace dcuforge::ptx
