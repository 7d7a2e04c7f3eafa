// The atomics that HIP lacks. Those for halves and bfloat16 come with their types.
#pragma once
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

DCUFORGE_WINS DCUFORGE_DEVICE unsigned short atomicCAS(unsigned short* address,
                                                       unsigned short expected,
                                                       unsigned short value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

#define DCUFORGE_BITWISE(name, operation)                                             \
  DCUFORGE_WINS DCUFORGE_DEVICE long long name(long long* address, long long value) { \
    return __atomic_fetch_##operation(address, value, __ATOMIC_RELAXED);              \
  }
DCUFORGE_BITWISE(atomicAnd, and)
DCUFORGE_BITWISE(atomicOr, or)
DCUFORGE_BITWISE(atomicXor, xor)
#undef DCUFORGE_BITWISE

// CUDA promises that each element is added in one step, and no more.
DCUFORGE_WINS DCUFORGE_DEVICE float2 atomicAdd(float2* address, float2 value) {
  float* const each = reinterpret_cast<float*>(address);
  return make_float2(atomicAdd(each, value.x), atomicAdd(each + 1, value.y));
}
DCUFORGE_WINS DCUFORGE_DEVICE float4 atomicAdd(float4* address, float4 value) {
  float* const each = reinterpret_cast<float*>(address);
  return make_float4(atomicAdd(each, value.x), atomicAdd(each + 1, value.y),
                     atomicAdd(each + 2, value.z), atomicAdd(each + 3, value.w));
}

// An atomic for the whole device is one for a block too.
#define DCUFORGE_FOR_A_BLOCK(name)                                                         \
  template <class Value, class... Operands>                                                \
  DCUFORGE_WINS DCUFORGE_DEVICE Value name##_block(Value* address, Operands... operands) { \
    return name(address, static_cast<Value>(operands)...);                                 \
  }
DCUFORGE_FOR_A_BLOCK(atomicAdd)
DCUFORGE_FOR_A_BLOCK(atomicSub)
DCUFORGE_FOR_A_BLOCK(atomicExch)
DCUFORGE_FOR_A_BLOCK(atomicMin)
DCUFORGE_FOR_A_BLOCK(atomicMax)
DCUFORGE_FOR_A_BLOCK(atomicInc)
DCUFORGE_FOR_A_BLOCK(atomicDec)
DCUFORGE_FOR_A_BLOCK(atomicCAS)
DCUFORGE_FOR_A_BLOCK(atomicAnd)
DCUFORGE_FOR_A_BLOCK(atomicOr)
DCUFORGE_FOR_A_BLOCK(atomicXor)
#undef DCUFORGE_FOR_A_BLOCK

DCUFORGE_WINS DCUFORGE_DEVICE unsigned atomicInc_system(unsigned* address, unsigned limit) {
  return dcuforge::layer::update(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}
DCUFORGE_WINS DCUFORGE_DEVICE unsigned atomicDec_system(unsigned* address, unsigned limit) {
  return dcuforge::layer::update(
      address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}
