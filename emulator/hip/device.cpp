// What a program can ask about the one card. Its figures are those of a gfx906 with 60 compute units.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include "emulator.h"

static hipError_t must_be_ours(int device) { return unless(device == 0, hipErrorInvalidDevice); }

static hipDeviceProp_t properties() {
  hipDeviceProp_t card{};
  std::strcpy(card.name, "Emulated gfx906");
  std::strcpy(card.gcnArchName, "gfx906:sramecc-:xnack-");
#if HIP_VERSION_MAJOR < 6
  card.gcnArch = 906;
#endif
  size_t free_bytes;
  emulator_room(&free_bytes, &card.totalGlobalMem);
  card.totalConstMem = card.memPitch = card.maxTexture1DLinear = INT32_MAX;
  card.major = 9;
  card.warpSize = LANES;
  card.multiProcessorCount = COMPUTE_UNITS;
  card.maxThreadsPerMultiProcessor = WAVES_IN_UNIT * LANES;
  card.maxThreadsPerBlock = MOST_THREADS;
  card.sharedMemPerBlock = card.maxSharedMemoryPerMultiProcessor = LDS_BYTES;
  card.regsPerBlock = 65536;
  std::fill_n(card.maxThreadsDim, 3, MOST_THREADS);
  std::fill_n(card.maxGridSize, 3, INT32_MAX);
  card.clockRate = card.memoryClockRate = card.clockInstructionRate = 1000000;
  card.memoryBusWidth = 4096;
  card.l2CacheSize = 4 << 20;
  card.textureAlignment = card.texturePitchAlignment = 256;
  card.canMapHostMemory = card.managedMemory = card.concurrentManagedAccess = 1;
  card.concurrentKernels = card.cooperativeLaunch = 1;
  hipDeviceArch_t& features = card.arch;
  features.hasGlobalInt32Atomics = features.hasGlobalInt64Atomics = features.hasGlobalFloatAtomicExch = 1;
  features.hasSharedInt32Atomics = features.hasSharedInt64Atomics = features.hasSharedFloatAtomicExch = 1;
  features.hasFloatAtomicAdd = features.hasDoubles = features.hasThreadFenceSystem = features.has3dGrid = 1;
  features.hasWarpVote = features.hasWarpBallot = features.hasWarpShuffle = 1;
  return card;
}

API hipError_t hipGetDeviceProperties(hipDeviceProp_t* card, int device) {
  return device == 0 ? answer(card, properties()) : must_be_ours(device);
}

API hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int device) {
  if (hipError_t error = must_be_ours(device)) return error;
  static const hipDeviceProp_t card = properties();
#define ATTRIBUTE(name, field) \
  if (which == hipDeviceAttribute##name) return answer(value, card.field);
  ATTRIBUTE(AsicRevision, asicRevision)
  ATTRIBUTE(CanMapHostMemory, canMapHostMemory)
  ATTRIBUTE(ClockInstructionRate, clockInstructionRate)
  ATTRIBUTE(ClockRate, clockRate)
  ATTRIBUTE(ComputeCapabilityMajor, major)
  ATTRIBUTE(ComputeCapabilityMinor, minor)
  ATTRIBUTE(ComputeMode, computeMode)
  ATTRIBUTE(ConcurrentKernels, concurrentKernels)
  ATTRIBUTE(ConcurrentManagedAccess, concurrentManagedAccess)
  ATTRIBUTE(CooperativeLaunch, cooperativeLaunch)
  ATTRIBUTE(CooperativeMultiDeviceLaunch, cooperativeMultiDeviceLaunch)
  ATTRIBUTE(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost)
  ATTRIBUTE(EccEnabled, ECCEnabled)
  ATTRIBUTE(Integrated, integrated)
  ATTRIBUTE(IsMultiGpuBoard, isMultiGpuBoard)
  ATTRIBUTE(KernelExecTimeout, kernelExecTimeoutEnabled)
  ATTRIBUTE(L2CacheSize, l2CacheSize)
  ATTRIBUTE(ManagedMemory, managedMemory)
  ATTRIBUTE(MaxBlockDimX, maxThreadsDim[0])
  ATTRIBUTE(MaxBlockDimY, maxThreadsDim[1])
  ATTRIBUTE(MaxBlockDimZ, maxThreadsDim[2])
  ATTRIBUTE(MaxGridDimX, maxGridSize[0])
  ATTRIBUTE(MaxGridDimY, maxGridSize[1])
  ATTRIBUTE(MaxGridDimZ, maxGridSize[2])
  ATTRIBUTE(MaxPitch, memPitch)
  ATTRIBUTE(MaxRegistersPerBlock, regsPerBlock)
  ATTRIBUTE(MaxRegistersPerMultiprocessor, regsPerBlock)
  ATTRIBUTE(MaxSharedMemoryPerBlock, sharedMemPerBlock)
  ATTRIBUTE(MaxSharedMemoryPerMultiprocessor, maxSharedMemoryPerMultiProcessor)
  ATTRIBUTE(MaxThreadsPerBlock, maxThreadsPerBlock)
  ATTRIBUTE(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor)
  ATTRIBUTE(MaxTexture1DLinear, maxTexture1DLinear)
  ATTRIBUTE(MemoryBusWidth, memoryBusWidth)
  ATTRIBUTE(MemoryClockRate, memoryClockRate)
  ATTRIBUTE(MultiprocessorCount, multiProcessorCount)
  ATTRIBUTE(PageableMemoryAccess, pageableMemoryAccess)
  ATTRIBUTE(PciBusId, pciBusID)
  ATTRIBUTE(PciDeviceId, pciDeviceID)
  ATTRIBUTE(SharedMemPerBlockOptin, sharedMemPerBlock)
  ATTRIBUTE(TextureAlignment, textureAlignment)
  ATTRIBUTE(TotalConstantMemory, totalConstMem)
  ATTRIBUTE(WarpSize, warpSize)
  if (which == hipDeviceAttributeImageSupport) return answer(value, 1);
  char what[64];
  std::snprintf(what, sizeof what, "hipDeviceGetAttribute of the attribute %d", which);
  emulator_lacks(what);
}

API hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  if (!name || size <= 0) return failed(hipErrorInvalidValue);
  std::snprintf(name, size, "%s", properties().name);
  return must_be_ours(device);
}

API hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return device == 0 ? answer(bytes, properties().totalGlobalMem) : must_be_ours(device);
}

API hipError_t hipDeviceGet(hipDevice_t* device, int number) { return number == 0 ? answer(device, 0) : must_be_ours(number); }
API hipError_t hipInit(unsigned) { return hipSuccess; }
API hipError_t hipDeviceReset() { return hipSuccess; }
API hipError_t hipGetDeviceCount(int* count) { return answer(count, 1); }
API hipError_t hipGetDevice(int* device) { return answer(device, 0); }
API hipError_t hipSetDevice(int device) { return must_be_ours(device); }
API hipError_t hipSetDeviceFlags(unsigned) { return hipSuccess; }
API hipError_t hipDeviceSetCacheConfig(hipFuncCache_t) { return hipSuccess; }
API hipError_t hipDeviceCanAccessPeer(int* can, int, int) { return answer(can, 0); }
API hipError_t hipRuntimeGetVersion(int* version) { return answer(version, HIP_VERSION); }
API hipError_t hipDriverGetVersion(int* version) { return answer(version, HIP_VERSION); }
