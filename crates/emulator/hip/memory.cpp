// Allocations, and what a program can ask about them.
#include "queues.h"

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

hipError_t release_when_idle(void* address) {
  if (address) dcuforge_finish_all();
  return release(address);
}
}  // namespace

hipError_t release_in(const Queue& queue, void* address) {
  Allocation allocation;
  bool is_deferred =
      would_wait(queue) && emulator_find(address, &allocation) && allocation.start == address;
  if (!is_deferred) return release(address);
  submit(queue, [address] {
    emulator_release(address);
    return true;
  });
  return hipSuccess;
}

API void dcuforge_release_after_all(void* address) { (void)release_in(AFTER_ALL, address); }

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
API hipError_t hipFree(void* address) { return release_when_idle(address); }
API hipError_t hipFreeAsync(void* address, hipStream_t stream) {
  return release_in(queue_of(stream), address);
}
API hipError_t hipHostFree(void* address) { return release_when_idle(address); }
API hipError_t hipFreeHost(void* address) { return release_when_idle(address); }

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
  dcuforge_finish_all();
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
