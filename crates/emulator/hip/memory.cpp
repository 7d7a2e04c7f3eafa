// Allocations, copies and fills. A copy needs no direction, since all memory is the host's.
#include <algorithm>
#include <cstring>
#include "emulator.h"

namespace {
constexpr size_t ROW_ALIGNMENT = 256;

hipError_t allocate(void** address, size_t size, Origin origin) {
  if (hipError_t error = answer(address, nullptr)) return error;
  return unless(size == 0 || (*address = emulator_allocate(size, origin, current_card())),
                hipErrorOutOfMemory);
}

hipError_t release(void* address) {
  return unless(!address || emulator_release(address), hipErrorInvalidValue);
}

size_t span(size_t pitch, size_t width, size_t height) { return pitch * (height - 1) + width; }

hipError_t copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                     size_t height) {
  if (width == 0 || height == 0) return hipSuccess;
  if (width > std::min(to_pitch, from_pitch)) return failed(hipErrorInvalidPitchValue);
  bool is_sound = to && from && emulator_permits("a copy", to, span(to_pitch, width, height)) &&
                  emulator_permits("a copy", from, span(from_pitch, width, height));
  for (size_t row = 0; is_sound && row < height; row++)
    std::memmove(static_cast<char*>(to) + row * to_pitch,
                 static_cast<const char*>(from) + row * from_pitch, width);
  return unless(is_sound, hipErrorInvalidValue);
}

hipError_t copy(void* to, const void* from, size_t size) {
  return copy_rows(to, size, from, size, size, 1);
}

template <class T>
hipError_t fill(void* to, T value, size_t count) {
  Allocation allocation;
  bool is_sound = count == 0 || (emulator_permits("a fill", to, count * sizeof value) &&
                                 emulator_find(to, &allocation));
  if (is_sound) std::fill_n(static_cast<T*>(to), count, value);
  return unless(is_sound, hipErrorInvalidValue);
}

// The first byte of a row, in memory of three dimensions.
char* place_in(const hipPitchedPtr& memory, hipPos start, size_t slice) {
  size_t row = (start.z + slice) * memory.ysize + start.y;
  return static_cast<char*>(memory.ptr) + row * memory.pitch + start.x;
}

hipError_t then_wait(hipError_t error) { return error == hipSuccess ? waited() : error; }

template <class Copy>
hipError_t at_symbol(const void* symbol, size_t offset, size_t size, Copy copy) {
  uint64_t whole;
  char* address = address_of_symbol(symbol, &whole);
  if (!address) return failed(hipErrorInvalidSymbol);
  return size <= whole && offset <= whole - size ? copy(address + offset)
                                                 : failed(hipErrorInvalidValue);
}
}  // namespace

API hipError_t hipMalloc(void** address, size_t size) {
  return allocate(address, size, Origin::Device);
}
API hipError_t hipMallocAsync(void** address, size_t size, hipStream_t) {
  return hipMalloc(address, size);
}
API hipError_t hipExtMallocWithFlags(void** address, size_t size, unsigned) {
  return hipMalloc(address, size);
}
API hipError_t hipMallocManaged(void** address, size_t size, unsigned) {
  return allocate(address, size, Origin::Managed);
}
API hipError_t hipHostMalloc(void** address, size_t size, unsigned) {
  return allocate(address, size, Origin::Pinned);
}
API hipError_t hipHostAlloc(void** address, size_t size, unsigned) {
  return allocate(address, size, Origin::Pinned);
}
API hipError_t hipMallocHost(void** address, size_t size) {
  return allocate(address, size, Origin::Pinned);
}
API hipError_t hipFree(void* address) { return release(address); }
API hipError_t hipFreeAsync(void* address, hipStream_t) { return release(address); }
API hipError_t hipHostFree(void* address) { return release(address); }
API hipError_t hipFreeHost(void* address) { return release(address); }

API hipError_t hipMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  if (hipError_t error = answer(pitch, (width + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT))
    return error;
  return hipMalloc(address, *pitch * height);
}

API hipError_t hipMalloc3D(hipPitchedPtr* memory, hipExtent extent) {
  if (hipError_t error = answer(memory, hipPitchedPtr{nullptr, 0, extent.width, extent.height}))
    return error;
  return hipMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

API hipError_t hipHostRegister(void* address, size_t size, unsigned) {
  if (!address || size == 0) return failed(hipErrorInvalidValue);
  return unless(emulator_register(address, size), hipErrorHostMemoryAlreadyRegistered);
}

API hipError_t hipHostUnregister(void* address) {
  return unless(emulator_unregister(address), hipErrorHostMemoryNotRegistered);
}

API hipError_t hipHostGetDevicePointer(void** on_device, void* on_host, unsigned) {
  Allocation allocation;
  return emulator_find(on_host, &allocation) ? answer(on_device, on_host)
                                             : failed(hipErrorInvalidValue);
}

API hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  if (free && total) emulator_memory_info(free, total);
  return unless(free && total, hipErrorInvalidValue);
}

API hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* size, hipDeviceptr_t address) {
  Allocation allocation;
  if (!emulator_find(address, &allocation)) return failed(hipErrorNotFound);
  if (start) *start = allocation.start;
  if (size) *size = allocation.size;
  return hipSuccess;
}

API hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* address) {
  Allocation allocation;
  hipPointerAttribute_t known{};
  // From HIP 6 on, other memory is no error, and has the type 0.
  if (!emulator_find(address, &allocation))
    return HIP_VERSION_MAJOR >= 6 ? answer(attributes, known) : failed(hipErrorInvalidValue);
  bool is_on_host = allocation.origin == Origin::Pinned || allocation.origin == Origin::Registered;
#if HIP_VERSION_MAJOR >= 6
  known.type = is_on_host ? hipMemoryTypeHost : hipMemoryTypeDevice;
#else
  known.memoryType = is_on_host ? hipMemoryTypeHost : hipMemoryTypeDevice;
#endif
  known.device = allocation.card;
  known.isManaged = allocation.origin == Origin::Managed;
  known.devicePointer = const_cast<void*>(address);
  known.hostPointer = is_on_host || known.isManaged ? known.devicePointer : nullptr;
  return answer(attributes, known);
}

// Managed memory is everywhere at once.
API hipError_t hipMemPrefetchAsync(const void*, size_t, int, hipStream_t) { return hipSuccess; }
API hipError_t hipMemAdvise(const void*, size_t, hipMemoryAdvise, int) { return hipSuccess; }
API hipError_t hipStreamAttachMemAsync(hipStream_t, void*, size_t, unsigned) { return hipSuccess; }

API hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind) {
  return then_wait(copy(to, from, size));
}

API hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind kind,
                                   hipStream_t) {
  return hipMemcpy(to, from, size, kind);
}

API hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind, hipStream_t) {
  return copy(to, from, size);
}

API hipError_t hipMemcpyPeer(void* to, int, const void* from, int, size_t size) {
  return then_wait(copy(to, from, size));
}

API hipError_t hipMemcpyPeerAsync(void* to, int, const void* from, int, size_t size, hipStream_t) {
  return copy(to, from, size);
}

// HIP 7 made this source const.
#if HIP_VERSION_MAJOR >= 7
using HostSource = const void*;
#else
using HostSource = void*;
#endif
API hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t size) {
  return then_wait(copy(to, from, size));
}
API hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return then_wait(copy(to, from, size));
}
API hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return then_wait(copy(to, from, size));
}
API hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t size, hipStream_t) {
  return copy(to, from, size);
}
API hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t) {
  return copy(to, from, size);
}
API hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                                  hipStream_t) {
  return copy(to, from, size);
}

API hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                           size_t width, size_t height, hipMemcpyKind) {
  return then_wait(copy_rows(to, to_pitch, from, from_pitch, width, height));
}

API hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, hipMemcpyKind, hipStream_t) {
  return copy_rows(to, to_pitch, from, from_pitch, width, height);
}

API hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* box, hipStream_t) {
  if (!box) return failed(hipErrorInvalidValue);
  if (box->srcArray || box->dstArray) dcuforge_lacks("copies of arrays");
  for (size_t slice = 0; slice < box->extent.depth; slice++) {
    char* to = place_in(box->dstPtr, box->dstPos, slice);
    char* from = place_in(box->srcPtr, box->srcPos, slice);
    if (hipError_t error = copy_rows(to, box->dstPtr.pitch, from, box->srcPtr.pitch,
                                     box->extent.width, box->extent.height))
      return error;
  }
  return hipSuccess;
}

API hipError_t hipMemcpy3D(const hipMemcpy3DParms* box) {
  return then_wait(hipMemcpy3DAsync(box, nullptr));
}

API hipError_t hipMemset(void* to, int value, size_t size) {
  return fill<uint8_t>(to, value, size);
}
API hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t) {
  return fill<uint8_t>(to, value, size);
}
API hipError_t hipMemsetD8(hipDeviceptr_t to, uint8_t value, size_t count) {
  return fill(to, value, count);
}
API hipError_t hipMemsetD16(hipDeviceptr_t to, uint16_t value, size_t count) {
  return fill(to, value, count);
}
API hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return fill(to, value, count);
}
API hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t) {
  return fill(to, value, count);
}

API hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  for (size_t row = 0; row < height; row++)
    if (hipError_t error = hipMemset(static_cast<char*>(to) + row * pitch, value, width))
      return error;
  return hipSuccess;
}

API hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t) {
  return hipMemset2D(to, pitch, value, width, height);
}

API hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) {
  for (size_t slice = 0; slice < extent.depth; slice++)
    if (hipError_t error =
            hipMemset2D(place_in(to, {}, slice), to.pitch, value, extent.width, extent.height))
      return error;
  return hipSuccess;
}

API hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t) {
  return hipMemset3D(to, value, extent);
}

API hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return at_symbol(symbol, 0, 0, [&](char* found) { return answer(address, found); });
}

API hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  uint64_t found;
  return address_of_symbol(symbol, &found) ? answer(size, found) : failed(hipErrorInvalidSymbol);
}

API hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                      size_t offset, hipMemcpyKind, hipStream_t) {
  return at_symbol(symbol, offset, size, [&](char* to) { return copy(to, from, size); });
}

API hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                        hipMemcpyKind, hipStream_t) {
  return at_symbol(symbol, offset, size, [&](char* from) { return copy(to, from, size); });
}

API hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                                 hipMemcpyKind kind) {
  return then_wait(hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, nullptr));
}

API hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                   hipMemcpyKind kind) {
  return then_wait(hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, nullptr));
}
