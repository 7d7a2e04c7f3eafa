// Texture objects over linear memory. A kernel takes one for the address of a buffer descriptor.
#include <algorithm>
#include "queues.h"

namespace {
// The "buffer resource" of the Vega 7 nm manual.
struct BufferDescriptor {
  uint64_t base : 48, stride : 16;
  uint32_t records;
  uint32_t selectors : 12, number_format : 3, data_format : 4;
};

// By the bytes of a channel and the count of channels. 0 is none.
uint32_t data_format(int bytes, int channels) {
  static const uint8_t formats[5][5] = {
      {}, {0, 1, 3, 0, 10}, {0, 2, 5, 0, 12}, {}, {0, 4, 11, 0, 14}};
  return bytes >= 0 && bytes <= 4 ? formats[bytes][channels] : 0;
}

uint32_t number_format(hipChannelFormatKind kind, hipTextureReadMode mode) {
  enum { UNORM = 0, SNORM = 1, UINT = 4, SINT = 5, FLOAT = 7 };
  if (kind == hipChannelFormatKindFloat) return FLOAT;
  if (mode == hipReadModeNormalizedFloat) return kind == hipChannelFormatKindSigned ? SNORM : UNORM;
  return kind == hipChannelFormatKindSigned ? SINT : UINT;
}

// Each result is its channel. One that the element lacks is 0, or 1 if it is the fourth.
uint32_t selectors(int channels) {
  uint32_t all = 0;
  for (int result = 0; result < 4; result++)
    all |= (result < channels ? 4 + result : result == 3) << (3 * result);
  return all;
}
}  // namespace

API hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w,
                                              hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

API hipError_t hipCreateTextureObject(hipTextureObject_t* texture, const hipResourceDesc* resource,
                                      const hipTextureDesc* reading, const hipResourceViewDesc*) {
  if (!texture || !resource || !reading) return failed(hipErrorInvalidValue);
  if (resource->resType != hipResourceTypeLinear)
    dcuforge_lacks("textures over anything but linear memory");
  const auto& linear = resource->res.linear;
  int channels =
      (linear.desc.x > 0) + (linear.desc.y > 0) + (linear.desc.z > 0) + (linear.desc.w > 0);
  int bytes = linear.desc.x / 8;
  if (!linear.devPtr || !data_format(bytes, channels)) return failed(hipErrorInvalidValue);

  auto* descriptor = static_cast<BufferDescriptor*>(
      emulator_allocate(4 * HIP_TEXTURE_OBJECT_SIZE_DWORD, Origin::Internal, 0));
  if (!descriptor) return failed(hipErrorOutOfMemory);
  descriptor->base = reinterpret_cast<uintptr_t>(linear.devPtr);
  descriptor->stride = bytes * channels;
  descriptor->records = std::min<size_t>(linear.sizeInBytes / (bytes * channels), UINT32_MAX);
  descriptor->selectors = selectors(channels);
  descriptor->number_format = number_format(linear.desc.f, reading->readMode);
  descriptor->data_format = data_format(bytes, channels);
  return answer(texture, reinterpret_cast<hipTextureObject_t>(descriptor));
}

API hipError_t hipDestroyTextureObject(hipTextureObject_t texture) {
  return release_in(AFTER_ALL, texture);
}
