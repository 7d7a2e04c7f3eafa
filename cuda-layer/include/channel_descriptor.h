// The format of a texture's elements, from their type.
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__
#pragma GCC system_header
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C++" {

inline cudaChannelFormatDesc dcuforge_channels(int count, int bits, cudaChannelFormatKind kind) {
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

template <class Element>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return dcuforge_channels(0, 0, cudaChannelFormatKindNone);
}

#define DCUFORGE_FORMAT(Element, count, Kind)                                                  \
  template <>                                                                                  \
  inline cudaChannelFormatDesc cudaCreateChannelDesc<Element>() {                              \
    return dcuforge_channels(count, 8 * sizeof(Element) / count, cudaChannelFormatKind##Kind); \
  }
#define DCUFORGE_FORMATS(Scalar, vector, Kind) \
  DCUFORGE_FORMAT(Scalar, 1, Kind)             \
  DCUFORGE_FORMAT(vector##1, 1, Kind)          \
  DCUFORGE_FORMAT(vector##2, 2, Kind)          \
  DCUFORGE_FORMAT(vector##4, 4, Kind)

DCUFORGE_FORMAT(char, 1, Signed)
DCUFORGE_FORMATS(signed char, char, Signed)
DCUFORGE_FORMATS(unsigned char, uchar, Unsigned)
DCUFORGE_FORMATS(short, short, Signed)
DCUFORGE_FORMATS(unsigned short, ushort, Unsigned)
DCUFORGE_FORMATS(int, int, Signed)
DCUFORGE_FORMATS(unsigned, uint, Unsigned)
DCUFORGE_FORMATS(float, float, Float)

#undef DCUFORGE_FORMATS
#undef DCUFORGE_FORMAT

#define DCUFORGE_HALVES(name, count)                                 \
  inline cudaChannelFormatDesc name() {                              \
    return dcuforge_channels(count, 16, cudaChannelFormatKindFloat); \
  }
DCUFORGE_HALVES(cudaCreateChannelDescHalf, 1)
DCUFORGE_HALVES(cudaCreateChannelDescHalf1, 1)
DCUFORGE_HALVES(cudaCreateChannelDescHalf2, 2)
DCUFORGE_HALVES(cudaCreateChannelDescHalf4, 4)
#undef DCUFORGE_HALVES
}
#endif

#endif
