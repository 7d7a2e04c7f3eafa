// Any change of a value in memory, made atomic.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

// Replaces a value by change(value) in one step, and returns the old one.
template <class Value, class Change>
DCUFORGE_ANYWHERE Value update(Value* address, Change change, int order = __ATOMIC_RELAXED) {
  using Bits = Word<sizeof(Value)> __attribute__((may_alias));
  Bits* const place = reinterpret_cast<Bits*>(address);
  Bits seen = __atomic_load_n(place, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(place, &seen, bits_of<Value>(change(bit_cast<Value>(seen))),
                                      true, order, __ATOMIC_RELAXED)) {
  }
  return bit_cast<Value>(seen);
}

}  // namespace dcuforge::layer
