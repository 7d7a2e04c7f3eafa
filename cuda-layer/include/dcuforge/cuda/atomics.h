// CUDA's atomics, for the types that CUDA has them for.
// Those for halves and bfloat16 come with their types.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/update.h>

// clang-format off
#include <dcuforge/hip_view/enter.h>
namespace dcuforge::layer {

// The toolchain knows which of its GPUs add floats in hardware, and when that is safe.
template <class Float>
DCUFORGE_DEVICE Float add_in_device(Float* address, Float value) {
  return atomicAdd(address, value);
}

}  // namespace dcuforge::layer
#include <dcuforge/hip_view/leave.h>
// clang-format on

// Each has three forms. An atomic for the whole device is one for a block too.
#define DCUFORGE_ATOMIC(name, Value, parameters, ...)                    \
  DCUFORGE_IN_SCOPE(name, AGENT, Value, parameters, __VA_ARGS__)         \
  DCUFORGE_IN_SCOPE(name##_block, AGENT, Value, parameters, __VA_ARGS__) \
  DCUFORGE_IN_SCOPE(name##_system, SYSTEM, Value, parameters, __VA_ARGS__)
#define DCUFORGE_IN_SCOPE(name, among, Value, parameters, ...) \
  DCUFORGE_WINS DCUFORGE_DEVICE Value name parameters {        \
    constexpr int scope = __HIP_MEMORY_SCOPE_##among;          \
    return __VA_ARGS__;                                        \
  }
#define DCUFORGE_BINARY(name, Value, ...) \
  DCUFORGE_ATOMIC(name, Value, (Value * address, Value value), __VA_ARGS__)
#define DCUFORGE_FETCH(name, Value, operation) \
  DCUFORGE_BINARY(name, Value, __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, scope))
#define DCUFORGE_SWAP(Value)                                                                       \
  DCUFORGE_ATOMIC(atomicCAS, Value, (Value * address, Value expected, Value value),                \
                  __hip_atomic_compare_exchange_strong(address, &expected, value,                  \
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope), \
                  expected)

#define DCUFORGE_OF_ANY_INTEGER(Value)        \
  DCUFORGE_FETCH(atomicMin, Value, fetch_min) \
  DCUFORGE_FETCH(atomicMax, Value, fetch_max) \
  DCUFORGE_FETCH(atomicAnd, Value, fetch_and) \
  DCUFORGE_FETCH(atomicOr, Value, fetch_or)   \
  DCUFORGE_FETCH(atomicXor, Value, fetch_xor)
#define DCUFORGE_OF_INTEGER(Value)            \
  DCUFORGE_OF_ANY_INTEGER(Value)              \
  DCUFORGE_FETCH(atomicAdd, Value, fetch_add) \
  DCUFORGE_FETCH(atomicExch, Value, exchange) \
  DCUFORGE_SWAP(Value)
#define DCUFORGE_OF_WORD(Value)     \
  DCUFORGE_OF_INTEGER(Value)        \
  DCUFORGE_BINARY(atomicSub, Value, \
                  __hip_atomic_fetch_add(address, Value(0u - value), __ATOMIC_RELAXED, scope))
#define DCUFORGE_OF_FLOAT(Value)                                       \
  DCUFORGE_BINARY(atomicAdd, Value,                                    \
                  scope == __HIP_MEMORY_SCOPE_AGENT                    \
                      ? dcuforge::layer::add_in_device(address, value) \
                      : __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, scope))
DCUFORGE_OF_WORD(int)
DCUFORGE_OF_WORD(unsigned)
DCUFORGE_OF_INTEGER(unsigned long long)
DCUFORGE_OF_ANY_INTEGER(long long)
DCUFORGE_SWAP(unsigned short)
DCUFORGE_OF_FLOAT(float)
DCUFORGE_OF_FLOAT(double)
DCUFORGE_FETCH(atomicExch, float, exchange)

// CUDA promises that each element is added in one step, and no more.
#define DCUFORGE_ELEMENT(name)                                               \
  (scope == __HIP_MEMORY_SCOPE_AGENT ? atomicAdd(&address->name, value.name) \
                                     : atomicAdd_system(&address->name, value.name))
DCUFORGE_BINARY(atomicAdd, float2, make_float2(DCUFORGE_ELEMENT(x), DCUFORGE_ELEMENT(y)))
DCUFORGE_BINARY(atomicAdd, float4,
                make_float4(DCUFORGE_ELEMENT(x), DCUFORGE_ELEMENT(y), DCUFORGE_ELEMENT(z),
                            DCUFORGE_ELEMENT(w)))

// HIP has only the form for a device.
#define DCUFORGE_WRAPPING(name, ...)                                                        \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned name##_block(unsigned* address, unsigned limit) {  \
    return name(address, limit);                                                            \
  }                                                                                         \
  DCUFORGE_WINS DCUFORGE_DEVICE unsigned name##_system(unsigned* address, unsigned limit) { \
    return dcuforge::layer::update(address, [=](unsigned old) { return __VA_ARGS__; });     \
  }
DCUFORGE_WRAPPING(atomicInc, old >= limit ? 0 : old + 1)
DCUFORGE_WRAPPING(atomicDec, old == 0 || old > limit ? limit : old - 1)

#define DCUFORGE_OF_16_BYTES(name, ...)                                                \
  template <class Value>                                                               \
  __device__ dcuforge::layer::If<sizeof(Value) == 16, Value> name(Value*, __VA_ARGS__) \
      DCUFORGE_REFUSED("the GPU has no atomics of 16 bytes");
DCUFORGE_OF_16_BYTES(atomicCAS, Value, Value)
DCUFORGE_OF_16_BYTES(atomicExch, Value)

#undef DCUFORGE_OF_16_BYTES
#undef DCUFORGE_WRAPPING
#undef DCUFORGE_ELEMENT
#undef DCUFORGE_OF_FLOAT
#undef DCUFORGE_OF_WORD
#undef DCUFORGE_OF_INTEGER
#undef DCUFORGE_OF_ANY_INTEGER
#undef DCUFORGE_SWAP
#undef DCUFORGE_FETCH
#undef DCUFORGE_BINARY
#undef DCUFORGE_IN_SCOPE
#undef DCUFORGE_ATOMIC
