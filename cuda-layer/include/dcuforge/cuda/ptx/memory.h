// PTX's loads, stores and atomics.
#pragma once
#include <dcuforge/cuda/atomics.h>
#include <dcuforge/cuda/memory.h>
#include <dcuforge/cuda/ptx/floats.h>

namespace dcuforge::ptx {

// Translated PTX is compiled with no macro defined, not even the compiler's own.
enum : int {
  relaxed = __ATOMIC_RELAXED,
  acquire = __ATOMIC_ACQUIRE,
  release = __ATOMIC_RELEASE,
  acq_rel = __ATOMIC_ACQ_REL
};

DCUFORGE_DEVICE char* in_global(unsigned long long address) {
  return reinterpret_cast<char*>(address);
}

// PTX demands that a vector be aligned as a whole, so it can move in one access.
template <class Value, int Count>
struct alignas(Count * sizeof(Value)) Vector {
  Value elements[Count];
};

template <class Value>
DCUFORGE_DEVICE Value load(const char* address) {
  Value value;
  __builtin_memcpy(&value, __builtin_assume_aligned(address, alignof(Value)), sizeof value);
  return value;
}

template <class Value>
DCUFORGE_DEVICE void store(char* address, Value value) {
  __builtin_memcpy(__builtin_assume_aligned(address, alignof(Value)), &value, sizeof value);
}

// These two are for an access that other threads may watch or change.
template <class Value>
DCUFORGE_DEVICE Value load(const char* address, int order) {
  const Value value = load_coherent(reinterpret_cast<const Value*>(address));
  if (order != __ATOMIC_RELAXED) __atomic_thread_fence(order);
  return value;
}

template <class Value>
DCUFORGE_DEVICE void store(char* address, Value value, int order) {
  using Piece = Word<(sizeof(Value) < 8 ? sizeof(Value) : 8)> __attribute__((may_alias));
  const auto pieces = bit_cast<Vector<Word<sizeof(Piece)>, sizeof(Value) / sizeof(Piece)>>(value);
  if (order != __ATOMIC_RELAXED) __atomic_thread_fence(order);
  for (size_t at = 0; at < sizeof(Value) / sizeof(Piece); ++at) {
    __atomic_store_n(reinterpret_cast<Piece*>(address) + at, pieces.elements[at], __ATOMIC_RELAXED);
  }
}

template <class Integer>
DCUFORGE_DEVICE Integer compare_and_swap(Integer* address, Integer expected, Integer value,
                                         int order) {
  __atomic_compare_exchange_n(address, &expected, value, false, order, __ATOMIC_RELAXED);
  return expected;
}

}  // namespace dcuforge::ptx
