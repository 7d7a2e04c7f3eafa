// Atomics that CUDA has and HIP 5 lacks.
// They are templates, so HIP's or the project's own win over them.
#pragma once
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

struct __hip_bfloat16;
struct __hip_bfloat162;

namespace dcuforge {

template <class T, class Wanted, class Other = Wanted>
using if_one_of =
    typename std::enable_if<std::is_same<T, Wanted>::value || std::is_same<T, Other>::value,
                            T>::type;

// Replaces a value of 16 or 32 bits by change(value), and returns the old one.
// The hardware swaps whole words, so a 16-bit value shares its word with a neighbour that
// must not change.
template <class T, class Change>
__device__ inline T update(T* address, Change change) {
  const size_t offset = reinterpret_cast<size_t>(address) & 2;
  unsigned* word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - offset);
  const unsigned shift = offset * 8, field = (sizeof(T) == 4 ? ~0u : 0xffffu) << shift;
  unsigned seen = *word, expected;
  T old;
  do {
    expected = seen;
    unsigned bits = expected >> shift;
    __builtin_memcpy(static_cast<void*>(&old), &bits, sizeof(T));
    const T changed = change(old);
    __builtin_memcpy(&bits, &changed, sizeof(T));
    seen = atomicCAS(word, expected, (expected & ~field) | (bits << shift & field));
  } while (seen != expected);
  return old;
}

}  // namespace dcuforge

template <class T>
__device__ inline T atomicAdd(T* address, dcuforge::if_one_of<T, __half, __hip_bfloat16> value) {
  return dcuforge::update(address, [=](T old) { return __hadd(old, value); });
}

template <class T>
__device__ inline T atomicAdd(T* address, dcuforge::if_one_of<T, __half2, __hip_bfloat162> value) {
  return dcuforge::update(address, [=](T old) { return __hadd2(old, value); });
}

template <class T>
__device__ inline T atomicCAS(T* address, dcuforge::if_one_of<T, unsigned short> compare,
                              dcuforge::if_one_of<T, unsigned short> value) {
  return dcuforge::update(address, [=](T old) { return old == compare ? value : old; });
}

// An atomic for the whole device is atomic for a block too.
#define DCUFORGE_BLOCK_ATOMIC(name)                                            \
  template <class... Args>                                                     \
  __device__ inline auto name##_block(Args... args)->decltype(name(args...)) { \
    return name(args...);                                                      \
  }
DCUFORGE_BLOCK_ATOMIC(atomicAdd)
DCUFORGE_BLOCK_ATOMIC(atomicSub)
DCUFORGE_BLOCK_ATOMIC(atomicMin)
DCUFORGE_BLOCK_ATOMIC(atomicMax)
DCUFORGE_BLOCK_ATOMIC(atomicExch)
DCUFORGE_BLOCK_ATOMIC(atomicCAS)
DCUFORGE_BLOCK_ATOMIC(atomicAnd)
DCUFORGE_BLOCK_ATOMIC(atomicOr)
DCUFORGE_BLOCK_ATOMIC(atomicXor)
#undef DCUFORGE_BLOCK_ATOMIC
#endif
