// CUDA's vector types: plain structs, with CUDA's sizes and alignments.
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__
#pragma GCC system_header
#include <host_defines.h>

// clang-format off
// A vector of two or four is aligned to its size, up to 16 bytes.
#define DCUFORGE_VECTORS(kind, Element)                                               \
  typedef struct kind##1 { Element x; } kind##1;                                      \
  typedef struct __align__(2 * sizeof(Element)) kind##2 { Element x, y; } kind##2;    \
  typedef struct kind##3 { Element x, y, z; } kind##3;                                \
  typedef struct __align__(sizeof(Element) < 4 ? 4 * sizeof(Element) : 16) kind##4 {  \
    Element x, y, z, w;                                                               \
  } kind##4;

#define DCUFORGE_EACH_KIND_OF_VECTOR(each) \
  each(char, signed char)                  \
  each(uchar, unsigned char)               \
  each(short, short)                       \
  each(ushort, unsigned short)             \
  each(int, int)                           \
  each(uint, unsigned)                     \
  each(long, long)                         \
  each(ulong, unsigned long)               \
  each(longlong, long long)                \
  each(ulonglong, unsigned long long)      \
  each(float, float)                       \
  each(double, double)
// clang-format on

DCUFORGE_EACH_KIND_OF_VECTOR(DCUFORGE_VECTORS)
#undef DCUFORGE_VECTORS

#if __cplusplus >= 201103L
#define DCUFORGE_CONSTANT __host__ __device__ constexpr
extern "C++" {
template <class>
struct dcuforge_only_hips_dim3 {};
template <>
struct dcuforge_only_hips_dim3<struct hip_dim3> {
  typedef void type;
};
}
#else
#define DCUFORGE_CONSTANT
#endif

#ifdef __cplusplus
// A program may include CUDA's headers in a block of C.
extern "C++" {
#endif
typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  DCUFORGE_CONSTANT dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  DCUFORGE_CONSTANT dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
#endif
#if __cplusplus >= 201103L
  DCUFORGE_CONSTANT operator uint3() const { return uint3{x, y, z}; }
  // HIP's runtime takes its own type, which need not be declared yet.
  template <class Hips, class = typename dcuforge_only_hips_dim3<Hips>::type>
  DCUFORGE_CONSTANT operator Hips() const {
    return Hips(x, y, z);
  }
#endif
} dim3;
#ifdef __cplusplus
}
#endif

#undef DCUFORGE_CONSTANT

#endif
