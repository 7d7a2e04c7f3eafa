// make_float4 and its kin.
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__
#pragma GCC system_header
#include <vector_types.h>

#define DCUFORGE_MAKE(Vector, parameters, ...)                            \
  static __inline__ __host__ __device__ Vector make_##Vector parameters { \
    Vector made = {__VA_ARGS__};                                          \
    return made;                                                          \
  }
#define DCUFORGE_MAKERS(kind, Element)                               \
  DCUFORGE_MAKE(kind##1, (Element x), x)                             \
  DCUFORGE_MAKE(kind##2, (Element x, Element y), x, y)               \
  DCUFORGE_MAKE(kind##3, (Element x, Element y, Element z), x, y, z) \
  DCUFORGE_MAKE(kind##4, (Element x, Element y, Element z, Element w), x, y, z, w)

DCUFORGE_EACH_KIND_OF_VECTOR(DCUFORGE_MAKERS)

#undef DCUFORGE_MAKERS
#undef DCUFORGE_MAKE

#endif
