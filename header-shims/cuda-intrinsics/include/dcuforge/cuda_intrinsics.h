// Templates, so a newer HIP's own functions win over them.
#pragma once
#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#ifndef __grid_constant__
#define __grid_constant__
#endif

template <class = void>
[[noreturn]] __device__ inline void __trap() {
  __builtin_trap();
}

template <class = void>
__device__ inline int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<signed char>(a >> shift) * static_cast<signed char>(b >> shift);
  return sum;
}

template <class = void>
__device__ inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
  return sum;
}

// CUDA documents these as hints for speed that do not change a program's meaning,
// so plain accesses will do.
#define DCUFORGE_LOAD(name)                    \
  template <class T>                           \
  __device__ inline T name(const T* address) { \
    return *address;                           \
  }
#define DCUFORGE_STORE(name)                                                    \
  template <class T>                                                            \
  __device__ inline void name(T* address, typename std::decay<T>::type value) { \
    *address = value;                                                           \
  }
DCUFORGE_LOAD(__ldca)
DCUFORGE_LOAD(__ldcg)
DCUFORGE_LOAD(__ldcs)
DCUFORGE_LOAD(__ldlu)
DCUFORGE_STORE(__stwb)
DCUFORGE_STORE(__stcg)
DCUFORGE_STORE(__stcs)
#undef DCUFORGE_LOAD
#undef DCUFORGE_STORE
#endif
