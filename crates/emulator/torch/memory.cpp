// The allocators, under all the names by which torch and extensions ask for them.
#include <ATen/hip/impl/HIPCachingAllocatorMasqueradingAsCUDA.h>
#include <c10/hip/HIPCachingAllocator.h>

#include "device.h"

#if IS_TORCH_2_1
#define CONST_IN_2_1 const
#else
#define CONST_IN_2_1
#endif

namespace dcuforge {
static void* take(size_t bytes) {
  void* address;
  if (hipMalloc(&address, bytes) != hipSuccess) {
    (void)hipGetLastError();
    TORCH_CHECK_WITH(OutOfMemoryError, false,
                     "HIP out of memory. The emulated card cannot allocate ", bytes, " bytes.");
  }
  Usage& own = usage[c10::hip::current_device()];
  own.peak = std::max<int64_t>(own.peak, own.now += bytes);
  return address;
}

static void give_back(void* address) {
  hipPointerAttribute_t attributes;
  size_t bytes;
  if (address && hipPointerGetAttributes(&attributes, address) == hipSuccess &&
      hipMemGetAddressRange(nullptr, &bytes, address) == hipSuccess)
    usage[attributes.device].now -= bytes;
  dcuforge_release_after_all(address);
}

static void* take_pinned(size_t bytes) {
  void* address;
  C10_HIP_CHECK(hipHostMalloc(&address, bytes, 0));
  return address;
}

// LABEL is the kind of device that the memory is said to be on.
template <class Base, c10::DeviceType LABEL, void* (*Take)(size_t) = take,
          c10::DeleterFnPtr GiveBack = give_back>
struct Exact : Base {
  c10::DataPtr allocate(size_t bytes) CONST_IN_2_1 override {
    void* address = Take(bytes);
    return {address, address, GiveBack,
            c10::Device(LABEL, LABEL == c10::kCPU ? -1 : c10::hip::current_device())};
  }
  c10::DeleterFnPtr raw_deleter() const override { return GiveBack; }
#if !IS_TORCH_2_1
  void copy_data(void* to, const void* from, size_t bytes) const override {
    dcuforge_finish_all();
    this->default_copy_data(to, from, bytes);
  }
#endif
};

// They are never destroyed, since tensors outlive static objects.
template <class Allocator>
static Allocator* the() {
  static auto* one = new Allocator;
  return one;
}

c10::Allocator* card_allocator() { return the<Exact<c10::Allocator, c10::kCUDA>>(); }
c10::Allocator* disguised_allocator() { return the<Exact<c10::Allocator, c10::kCPU>>(); }
c10::Allocator* pinned_allocator() {
  return the<Exact<c10::Allocator, c10::kCPU, take_pinned, dcuforge_release_after_all>>();
}

bool is_pinned(const void* address) {
  hipPointerAttribute_t attributes;
  if (hipPointerGetAttributes(&attributes, address) == hipSuccess) return attributes.hostPointer;
  (void)hipGetLastError();
  return false;
}
}  // namespace dcuforge

namespace c10::hip::HIPCachingAllocator {
#define LACKING(Result, name, ...) \
  Result name(__VA_ARGS__) override { dcuforge_lacks("the call HIPCachingAllocator::" #name); }

struct Uncached : dcuforge::Exact<HIPAllocator, kHIP> {
  using Index = std::conditional_t<IS_TORCH_2_1, int, DeviceIndex>;

  void* raw_alloc(size_t bytes) override { return dcuforge::take(bytes); }
  void* raw_alloc_with_stream(size_t bytes, hipStream_t) override { return dcuforge::take(bytes); }
  void raw_delete(void* address) override { dcuforge::give_back(address); }
  void init(int) override {}
  bool initialized() override { return true; }
  void emptyCache() override {}
  void recordStream(const DataPtr&, HIPStream) override {}
  std::string name() override { return "emulated"; }

  LACKING(void, setMemoryFraction, double, Index)
  LACKING(void, cacheInfo, Index, size_t*)
  LACKING(void*, getBaseAllocation, void*, size_t*)
  LACKING(DeviceStats, getDeviceStats, Index)
  LACKING(void, resetAccumulatedStats, Index)
  LACKING(void, resetPeakStats, Index)
  LACKING(SnapshotInfo, snapshot)
  LACKING(void, releasePool, Index, MempoolId_t)
  LACKING(std::shared_ptr<void>, getIpcDevPtr, std::string)
  LACKING(void, recordHistory, bool, CreateContextFn, size_t, RecordContext)
  LACKING(void, attachOutOfMemoryObserver, OutOfMemoryObserver)
  LACKING(void, enablePeerAccess, Index, Index)
  LACKING(hipError_t, memcpyAsync, void*, int, const void*, int, size_t, hipStream_t, bool)
  LACKING(std::shared_ptr<AllocatorState>, getCheckpointState, Index, MempoolId_t)
  LACKING(CheckpointDelta, setCheckpointPoolState, Index, std::shared_ptr<AllocatorState>)
#if IS_TORCH_2_1
  LACKING(void, beginAllocateStreamToPool, Index, hipStream_t, MempoolId_t)
  LACKING(void, endAllocateStreamToPool, Index, hipStream_t)
#else
  LACKING(double, getMemoryFraction, Index)
  LACKING(void, enable, bool)
  bool isEnabled() const override { return false; }
  LACKING(void, beginAllocateToPool, Index, MempoolId_t, std::function<bool(hipStream_t)>)
  LACKING(void, endAllocateToPool, Index, MempoolId_t)
  LACKING(ShareableHandle, shareIpcHandle, void*)
  LACKING(void, attachAllocatorTraceTracker, AllocatorTraceTracker)
#endif
};

std::atomic<HIPAllocator*> allocator{new Uncached};
}  // namespace c10::hip::HIPCachingAllocator

namespace c10::hip::HIPCachingAllocatorMasqueradingAsCUDA {
Allocator* get() { return dcuforge::card_allocator(); }
// Memory is released only after the work of all streams.
void recordStreamMasqueradingAsCUDA(const DataPtr&, HIPStreamMasqueradingAsCUDA) {}
}  // namespace c10::hip::HIPCachingAllocatorMasqueradingAsCUDA

namespace at::cuda {
c10::Allocator* getCUDADeviceAllocator() { return dcuforge::card_allocator(); }
c10::Allocator* getCachingHostAllocator() { return dcuforge::pinned_allocator(); }
}  // namespace at::cuda
