// Pools of memory. None holds memory back: each allocation is made and released at once.
#include <map>
#include <mutex>
#include "emulator.h"

struct ihipMemPoolHandle_t {
  uint64_t release_threshold;
};

static uint64_t* setting_of(hipMemPool_t pool, hipMemPoolAttr which) {
  if (which != hipMemPoolAttrReleaseThreshold)
    dcuforge_lacks("the attributes of a pool, but for its release threshold");
  return &pool->release_threshold;
}

API hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  static std::mutex mutex;
  static std::map<int, ihipMemPoolHandle_t> by_card;
  if (hipError_t error = hipDeviceGet(&device, device)) return error;
  std::lock_guard<std::mutex> lock(mutex);
  return answer(pool, &by_card[device]);
}

API hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  return hipDeviceGetDefaultMemPool(pool, device);
}

API hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  return pool && properties ? answer(pool, new ihipMemPoolHandle_t{})
                            : failed(hipErrorInvalidValue);
}

API hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  hipError_t error = unless(pool, hipErrorInvalidValue);
  delete pool;
  return error;
}

API hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t) {
  return unless(pool, hipErrorInvalidValue);
}

API hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr which, void* value) {
  if (!pool || !value) return failed(hipErrorInvalidValue);
  return answer(setting_of(pool, which), *static_cast<uint64_t*>(value));
}

API hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr which, void* value) {
  if (!pool) return failed(hipErrorInvalidValue);
  return answer(static_cast<uint64_t*>(value), *setting_of(pool, which));
}

API hipError_t hipMallocFromPoolAsync(void** address, size_t size, hipMemPool_t pool, hipStream_t) {
  return pool ? hipMalloc(address, size) : failed(hipErrorInvalidValue);
}
