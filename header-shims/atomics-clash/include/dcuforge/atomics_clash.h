// From here on these names are spelt differently,
// so the project's definitions no longer collide with HIP's.
// A call goes to the project's where one fits exactly, and through the template to HIP's otherwise.
#pragma once
#ifdef __HIPCC__
#include <dcuforge/atomics_missing.h>

#define DCUFORGE_FORWARD(name)                                    \
  template <class T, class Value>                                 \
  __device__ inline auto dcuforge_##name(T* address, Value value) \
      ->decltype(name(address, value)) {                          \
    return name(address, value);                                  \
  }
DCUFORGE_FORWARD(atomicAdd)
DCUFORGE_FORWARD(atomicMin)
DCUFORGE_FORWARD(atomicMax)
#undef DCUFORGE_FORWARD

#define atomicAdd dcuforge_atomicAdd
#define atomicMin dcuforge_atomicMin
#define atomicMax dcuforge_atomicMax
#endif
