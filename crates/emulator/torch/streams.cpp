// Each thread's current stream on each card. A stream's id is its handle, and that of the default
// stream is 0.
#include <c10/hip/HIPStream.h>

#include "device.h"

namespace c10::hip {
static thread_local StreamId current_streams[dcuforge::MOST_CARDS];

static HIPStream stream_with(StreamId id, DeviceIndex card) {
  return HIPStream(HIPStream::UNCHECKED,
                   Stream(Stream::UNSAFE, Device(kHIP, dcuforge::or_current(card)), id));
}

static StreamId& current_stream_of(DeviceIndex card) {
  TORCH_CHECK(card < device_count(), "HIP error: there is no card ", int(card));
  return current_streams[dcuforge::or_current(card)];
}

hipStream_t HIPStream::stream() const { return reinterpret_cast<hipStream_t>(id()); }
HIPStream getDefaultHIPStream(DeviceIndex card) { return stream_with(0, card); }
HIPStream getCurrentHIPStream(DeviceIndex card) {
  return stream_with(current_stream_of(card), card);
}
void setCurrentHIPStream(HIPStream stream) {
  current_stream_of(stream.device_index()) = stream.id();
}
HIPStream getStreamFromExternal(hipStream_t stream, DeviceIndex card) {
  return stream_with(StreamId(stream), card);
}

// A stream here is a few bytes, so none is used twice.
HIPStream getStreamFromPool(const int priority, DeviceIndex card) {
  DeviceIndex before = ExchangeDevice(dcuforge::or_current(card));
  hipStream_t stream;
  C10_HIP_CHECK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, priority));
  return getStreamFromExternal(stream, ExchangeDevice(before));
}

HIPStream getStreamFromPool(const bool is_urgent, DeviceIndex card) {
  return getStreamFromPool(is_urgent ? -1 : 0, card);
}
std::ostream& operator<<(std::ostream& out, const HIPStream& stream) {
  return out << stream.unwrap();
}
}  // namespace c10::hip
