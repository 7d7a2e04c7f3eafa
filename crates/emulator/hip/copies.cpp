// Copies and fills. A copy needs no direction, since all memory is the host's.
#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>
#include "queues.h"

namespace {
// Where memory is, as far as that decides whether a call waits for its copy.
enum class Side { Card, Pinned, Pageable };

Side side_of(const void* address) {
  Allocation allocation;
  if (!emulator_find(address, &allocation)) return Side::Pageable;
  bool is_pinned = allocation.origin == Origin::Pinned || allocation.origin == Origin::Registered;
  return is_pinned ? Side::Pinned : Side::Card;
}

struct Rows {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch, width, height;

  size_t span(size_t pitch) const { return pitch * (height - 1) + width; }

  bool are_permitted() const {
    return to && from && emulator_permits("a copy", to, span(to_pitch)) &&
           emulator_permits("a copy", from, span(from_pitch));
  }

  void copy() const {
    for (size_t row = 0; row < height; row++)
      std::memmove(static_cast<char*>(to) + row * to_pitch,
                   static_cast<const char*>(from) + row * from_pitch, width);
  }
};

// As on CUDA, the call waits for a copy to pageable memory or within the host's. And a pageable
// source may be changed as soon as the call has returned.
void copy_later(Rows rows, const Queue& queue) {
  const Side to = side_of(rows.to), from = side_of(rows.from);
  const bool waits = to == Side::Pageable || (to != Side::Card && from != Side::Card);
  auto staged = std::make_shared<std::vector<char>>();
  if (!waits && from == Side::Pageable) {
    const char* source = static_cast<const char*>(rows.from);
    staged->assign(source, source + rows.span(rows.from_pitch));
    rows.from = staged->data();
  }
  // Earlier work may release the memory.
  submit(queue, [rows, staged] {
    if (rows.are_permitted()) rows.copy();
    return true;
  });
  if (waits) finish(queue);
}

hipError_t copy_rows(const Rows& rows, hipStream_t stream) {
  if (rows.width == 0 || rows.height == 0) return hipSuccess;
  if (rows.width > std::min(rows.to_pitch, rows.from_pitch))
    return failed(hipErrorInvalidPitchValue);
  if (!rows.are_permitted()) return failed(hipErrorInvalidValue);
  const Queue queue = queue_of(stream);
  if (would_wait(queue))
    copy_later(rows, queue);
  else
    rows.copy();
  return hipSuccess;
}

hipError_t copy(void* to, const void* from, size_t size, hipStream_t stream) {
  return copy_rows({to, size, from, size, size, 1}, stream);
}

hipError_t then_wait(hipError_t error, hipStream_t stream = nullptr) {
  return error == hipSuccess ? hipStreamSynchronize(stream) : error;
}

// Even a call that names no stream does not wait for a copy within the card's memory.
hipError_t copy_rows_now(const Rows& rows) {
  if (hipError_t error = copy_rows(rows, nullptr)) return error;
  bool is_left_to_card = !is_finished(queue_of(nullptr)) && side_of(rows.to) == Side::Card &&
                         side_of(rows.from) == Side::Card;
  return is_left_to_card ? hipSuccess : hipStreamSynchronize(nullptr);
}

hipError_t copy_now(void* to, const void* from, size_t size) {
  return copy_rows_now({to, size, from, size, size, 1});
}

bool may_fill(void* to, size_t bytes) {
  Allocation allocation;
  return emulator_permits("a fill", to, bytes) && emulator_find(to, &allocation);
}

template <class T>
hipError_t fill(void* to, T value, size_t count, hipStream_t stream) {
  if (count == 0) return hipSuccess;
  if (!may_fill(to, count * sizeof value)) return failed(hipErrorInvalidValue);
  const Queue queue = queue_of(stream);
  const bool is_late = would_wait(queue);
  submit(queue, [=] {
    if (!is_late || may_fill(to, count * sizeof value))
      std::fill_n(static_cast<T*>(to), count, value);
    return true;
  });
  return hipSuccess;
}

// A call that names no stream waits for a fill of the host's memory only.
hipError_t filled(const void* to, hipError_t error) {
  const Queue legacy = queue_of(nullptr);
  if (!is_finished(legacy) && side_of(to) == Side::Pinned) finish(legacy);
  return error;
}

// The first byte of a row, in memory of three dimensions.
char* place_in(const hipPitchedPtr& memory, hipPos start, size_t slice) {
  size_t row = (start.z + slice) * memory.ysize + start.y;
  return static_cast<char*>(memory.ptr) + row * memory.pitch + start.x;
}

template <class Copy>
hipError_t at_symbol(const void* symbol, size_t offset, size_t size, Copy copy) {
  uint64_t whole;
  char* address = address_of_symbol(symbol, &whole);
  if (!address) return failed(hipErrorInvalidSymbol);
  return size <= whole && offset <= whole - size ? copy(address + offset)
                                                 : failed(hipErrorInvalidValue);
}
}  // namespace

API hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind) {
  return copy_now(to, from, size);
}

API hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind,
                                   hipStream_t stream) {
  return then_wait(copy(to, from, size, stream), stream);
}

API hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind,
                              hipStream_t stream) {
  return copy(to, from, size, stream);
}

API hipError_t hipMemcpyPeer(void* to, int to_card, const void* from, int from_card, size_t size) {
  finish_card(to_card);
  finish_card(from_card);
  return copy_now(to, from, size);
}

API hipError_t hipMemcpyPeerAsync(void* to, int, const void* from, int, size_t size,
                                  hipStream_t stream) {
  return copy(to, from, size, stream);
}

// HIP 7 made this source const.
#if HIP_VERSION_MAJOR >= 7
using HostSource = const void*;
#else
using HostSource = void*;
#endif
API hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t size) {
  return copy_now(to, from, size);
}
API hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return copy_now(to, from, size);
}
API hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return copy_now(to, from, size);
}
API hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t size,
                                  hipStream_t stream) {
  return copy(to, from, size, stream);
}
API hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return copy(to, from, size, stream);
}
API hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                                  hipStream_t stream) {
  return copy(to, from, size, stream);
}

API hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                           size_t width, size_t height, hipMemcpyKind) {
  return copy_rows_now({to, to_pitch, from, from_pitch, width, height});
}

API hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, hipMemcpyKind, hipStream_t stream) {
  return copy_rows({to, to_pitch, from, from_pitch, width, height}, stream);
}

API hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* box, hipStream_t stream) {
  if (!box) return failed(hipErrorInvalidValue);
  if (box->srcArray || box->dstArray) dcuforge_lacks("copies of arrays");
  for (size_t slice = 0; slice < box->extent.depth; slice++) {
    char* to = place_in(box->dstPtr, box->dstPos, slice);
    char* from = place_in(box->srcPtr, box->srcPos, slice);
    if (hipError_t error = copy_rows(
            {to, box->dstPtr.pitch, from, box->srcPtr.pitch, box->extent.width, box->extent.height},
            stream))
      return error;
  }
  return hipSuccess;
}

API hipError_t hipMemcpy3D(const hipMemcpy3DParms* box) {
  return then_wait(hipMemcpy3DAsync(box, nullptr));
}

API hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream) {
  return fill<uint8_t>(to, value, size, stream);
}
API hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return fill(to, value, count, stream);
}

API hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t stream) {
  for (size_t row = 0; row < height; row++)
    if (hipError_t error =
            hipMemsetAsync(static_cast<char*>(to) + row * pitch, value, width, stream))
      return error;
  return hipSuccess;
}

API hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
  for (size_t slice = 0; slice < extent.depth; slice++)
    if (hipError_t error = hipMemset2DAsync(place_in(to, {}, slice), to.pitch, value, extent.width,
                                            extent.height, stream))
      return error;
  return hipSuccess;
}

API hipError_t hipMemset(void* to, int value, size_t size) {
  return filled(to, hipMemsetAsync(to, value, size, nullptr));
}
API hipError_t hipMemsetD8(hipDeviceptr_t to, uint8_t value, size_t count) {
  return hipMemset(to, value, count);
}
API hipError_t hipMemsetD16(hipDeviceptr_t to, uint16_t value, size_t count) {
  return filled(to, fill(to, value, count, nullptr));
}
API hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return filled(to, hipMemsetD32Async(to, value, count, nullptr));
}
API hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return filled(to, hipMemset2DAsync(to, pitch, value, width, height, nullptr));
}
API hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) {
  return filled(to.ptr, hipMemset3DAsync(to, value, extent, nullptr));
}

API hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return at_symbol(symbol, 0, 0, [&](char* found) { return answer(address, found); });
}

API hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  uint64_t found;
  return address_of_symbol(symbol, &found) ? answer(size, found) : failed(hipErrorInvalidSymbol);
}

API hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                      size_t offset, hipMemcpyKind, hipStream_t stream) {
  return at_symbol(symbol, offset, size, [&](char* to) { return copy(to, from, size, stream); });
}

API hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                        hipMemcpyKind, hipStream_t stream) {
  return at_symbol(symbol, offset, size, [&](char* from) { return copy(to, from, size, stream); });
}

API hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                                 hipMemcpyKind kind) {
  return then_wait(hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, nullptr));
}

API hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                   hipMemcpyKind kind) {
  return then_wait(hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, nullptr));
}
