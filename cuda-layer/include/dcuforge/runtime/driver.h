// The driver's calls for devices, contexts, memory, streams and events.
#pragma once
#pragma GCC system_header
#include <cuda_runtime_api.h>

// clang-format off
#define DCUFORGE_EACH_RESULT(each) \
  each(CUDA_SUCCESS, 0) \
  each(CUDA_ERROR_INVALID_VALUE, 1) \
  each(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  each(CUDA_ERROR_NOT_INITIALIZED, 3) \
  each(CUDA_ERROR_DEINITIALIZED, 4) \
  each(CUDA_ERROR_NO_DEVICE, 100) \
  each(CUDA_ERROR_INVALID_DEVICE, 101) \
  each(CUDA_ERROR_INVALID_IMAGE, 200) \
  each(CUDA_ERROR_INVALID_CONTEXT, 201) \
  each(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
  each(CUDA_ERROR_UNSUPPORTED_LIMIT, 215) \
  each(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, 217) \
  each(CUDA_ERROR_INVALID_PTX, 218) \
  each(CUDA_ERROR_FILE_NOT_FOUND, 301) \
  each(CUDA_ERROR_INVALID_HANDLE, 400) \
  each(CUDA_ERROR_NOT_FOUND, 500) \
  each(CUDA_ERROR_NOT_READY, 600) \
  each(CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
  each(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
  each(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
  each(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 704) \
  each(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, 705) \
  each(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709) \
  each(CUDA_ERROR_ASSERT, 710) \
  each(CUDA_ERROR_LAUNCH_FAILED, 719) \
  each(CUDA_ERROR_NOT_PERMITTED, 800) \
  each(CUDA_ERROR_NOT_SUPPORTED, 801) \
  each(CUDA_ERROR_UNKNOWN, 999)
// clang-format on

typedef enum cudaError_enum {
#define DCUFORGE_RESULT(name, number) name = number,
  DCUFORGE_EACH_RESULT(DCUFORGE_RESULT)
#undef DCUFORGE_RESULT
} CUresult;

typedef enum CUdevice_attribute_enum {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = cudaDevAttrMaxThreadsPerBlock,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = cudaDevAttrMaxBlockDimX,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = cudaDevAttrMaxBlockDimY,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = cudaDevAttrMaxBlockDimZ,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = cudaDevAttrMaxGridDimX,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = cudaDevAttrMaxGridDimY,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = cudaDevAttrMaxGridDimZ,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = cudaDevAttrMaxSharedMemoryPerBlock,
  CU_DEVICE_ATTRIBUTE_SHARED_MEMORY_PER_BLOCK = cudaDevAttrMaxSharedMemoryPerBlock,
  CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = cudaDevAttrTotalConstantMemory,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = cudaDevAttrWarpSize,
  CU_DEVICE_ATTRIBUTE_MAX_PITCH = cudaDevAttrMaxPitch,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = cudaDevAttrMaxRegistersPerBlock,
  CU_DEVICE_ATTRIBUTE_CLOCK_RATE = cudaDevAttrClockRate,
  CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = cudaDevAttrTextureAlignment,
  CU_DEVICE_ATTRIBUTE_GPU_OVERLAP = cudaDevAttrGpuOverlap,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = cudaDevAttrMultiProcessorCount,
  CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = cudaDevAttrKernelExecTimeout,
  CU_DEVICE_ATTRIBUTE_INTEGRATED = cudaDevAttrIntegrated,
  CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = cudaDevAttrCanMapHostMemory,
  CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = cudaDevAttrComputeMode,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = cudaDevAttrConcurrentKernels,
  CU_DEVICE_ATTRIBUTE_ECC_ENABLED = cudaDevAttrEccEnabled,
  CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = cudaDevAttrPciBusId,
  CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = cudaDevAttrPciDeviceId,
  CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = cudaDevAttrPciDomainId,
  CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = cudaDevAttrMemoryClockRate,
  CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = cudaDevAttrGlobalMemoryBusWidth,
  CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = cudaDevAttrL2CacheSize,
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = cudaDevAttrMaxThreadsPerMultiProcessor,
  CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = cudaDevAttrAsyncEngineCount,
  CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = cudaDevAttrUnifiedAddressing,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = cudaDevAttrComputeCapabilityMajor,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = cudaDevAttrComputeCapabilityMinor,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR =
      cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = cudaDevAttrMaxRegistersPerMultiprocessor,
  CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = cudaDevAttrManagedMemory,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = cudaDevAttrConcurrentManagedAccess,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = cudaDevAttrCooperativeLaunch,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = cudaDevAttrMaxSharedMemoryPerBlockOptin,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = cudaDevAttrMaxBlocksPerMultiprocessor,
  CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = cudaDevAttrReservedSharedMemoryPerBlock,
  CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = cudaDevAttrMemoryPoolsSupported,
  CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH = cudaDevAttrClusterLaunch,
} CUdevice_attribute;

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef cudaUUID_t CUuuid;
typedef hipCtx_t CUcontext;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;
typedef struct CUmod_st* CUmodule;
typedef struct CUfunc_st* CUfunction;

#define CUDAAPI
#define CUDA_CB
#define CU_STREAM_LEGACY cudaStreamLegacy
#define CU_STREAM_PER_THREAD cudaStreamPerThread
enum { CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING };
enum { CU_EVENT_DEFAULT, CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING };
enum { CU_MEM_ATTACH_GLOBAL = 1, CU_MEM_ATTACH_HOST };
enum { CU_CTX_SCHED_AUTO, CU_CTX_SCHED_SPIN, CU_CTX_SCHED_YIELD, CU_CTX_SCHED_BLOCKING_SYNC = 4 };

static __inline__ CUresult cuGetErrorName(CUresult result, const char** text) {
  *text = 0;
#define DCUFORGE_RESULT(name, number) \
  if (result == name) *text = #name;
  DCUFORGE_EACH_RESULT(DCUFORGE_RESULT)
#undef DCUFORGE_RESULT
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
#undef DCUFORGE_EACH_RESULT

static __inline__ CUresult cuGetErrorString(CUresult result, const char** text) {
  *text = cudaGetErrorString((cudaError_t)result);
  return CUDA_SUCCESS;
}

// The driver's results have the runtime's numbers, but leave its last error as it was.
#define DCUFORGE_DRIVER(name, parameters, status)                               \
  static __inline__ CUresult name parameters {                                  \
    const cudaError_t before = (dcuforge_collect_error(), dcuforge_last_error); \
    const CUresult result = (CUresult)(status);                                 \
    dcuforge_last_error = before;                                               \
    return result;                                                              \
  }
#define DCUFORGE_BY_HIP(name, parameters, call) \
  DCUFORGE_DRIVER(name, parameters, dcuforge_outcome(call))

DCUFORGE_BY_HIP(cuInit, (unsigned flags), hipInit(flags))
DCUFORGE_DRIVER(cuDriverGetVersion, (int* version), cudaDriverGetVersion(version))
DCUFORGE_DRIVER(cuDeviceGetCount, (int* count), cudaGetDeviceCount(count))
DCUFORGE_BY_HIP(cuDeviceGet, (CUdevice * device, int number), hipDeviceGet(device, number))
DCUFORGE_BY_HIP(cuDeviceGetName, (char* name, int size, CUdevice device),
                hipDeviceGetName(name, size, device))
DCUFORGE_BY_HIP(cuDeviceTotalMem, (size_t* bytes, CUdevice device),
                hipDeviceTotalMem(bytes, device))
DCUFORGE_DRIVER(cuDeviceGetAttribute, (int* value, CUdevice_attribute attribute, CUdevice device),
                cudaDeviceGetAttribute(value, (cudaDeviceAttr)attribute, device))

DCUFORGE_BY_HIP(cuDevicePrimaryCtxRetain, (CUcontext * context, CUdevice device),
                hipDevicePrimaryCtxRetain(context, device))
DCUFORGE_BY_HIP(cuDevicePrimaryCtxRelease, (CUdevice device), hipDevicePrimaryCtxRelease(device))
DCUFORGE_BY_HIP(cuCtxCreate, (CUcontext * context, unsigned flags, CUdevice device),
                hipCtxCreate(context, flags, device))
DCUFORGE_BY_HIP(cuCtxDestroy, (CUcontext context), hipCtxDestroy(context))
DCUFORGE_BY_HIP(cuCtxSetCurrent, (CUcontext context), hipCtxSetCurrent(context))
DCUFORGE_BY_HIP(cuCtxGetCurrent, (CUcontext * context), hipCtxGetCurrent(context))
DCUFORGE_DRIVER(cuCtxGetDevice, (CUdevice * device), cudaGetDevice(device))
DCUFORGE_DRIVER(cuCtxSynchronize, (void), cudaDeviceSynchronize())

DCUFORGE_DRIVER(cuMemGetInfo, (size_t* unused, size_t* total), cudaMemGetInfo(unused, total))
DCUFORGE_DRIVER(cuMemAlloc, (CUdeviceptr * memory, size_t bytes), cudaMalloc((void**)memory, bytes))
DCUFORGE_DRIVER(cuMemAllocManaged, (CUdeviceptr * memory, size_t bytes, unsigned flags),
                cudaMallocManaged((void**)memory, bytes, flags))
DCUFORGE_DRIVER(cuMemAllocHost, (void** memory, size_t bytes), cudaMallocHost(memory, bytes))
DCUFORGE_DRIVER(cuMemFree, (CUdeviceptr memory), cudaFree((void*)memory))
DCUFORGE_DRIVER(cuMemFreeHost, (void* memory), cudaFreeHost(memory))
DCUFORGE_BY_HIP(cuMemsetD8, (CUdeviceptr to, unsigned char value, size_t count),
                hipMemsetD8((void*)to, value, count))
DCUFORGE_BY_HIP(cuMemsetD16, (CUdeviceptr to, unsigned short value, size_t count),
                hipMemsetD16((void*)to, value, count))
DCUFORGE_BY_HIP(cuMemsetD32, (CUdeviceptr to, unsigned value, size_t count),
                hipMemsetD32((void*)to, value, count))

#define DCUFORGE_COPY(name, To, From, kind)                                       \
  DCUFORGE_DRIVER(name, (To to, From from, size_t bytes),                         \
                  cudaMemcpy((void*)to, (const void*)from, bytes, kind))          \
  DCUFORGE_DRIVER(name##Async, (To to, From from, size_t bytes, CUstream stream), \
                  cudaMemcpyAsync((void*)to, (const void*)from, bytes, kind, stream))
DCUFORGE_COPY(cuMemcpy, CUdeviceptr, CUdeviceptr, cudaMemcpyDefault)
DCUFORGE_COPY(cuMemcpyHtoD, CUdeviceptr, const void*, cudaMemcpyHostToDevice)
DCUFORGE_COPY(cuMemcpyDtoH, void*, CUdeviceptr, cudaMemcpyDeviceToHost)
DCUFORGE_COPY(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr, cudaMemcpyDeviceToDevice)
#undef DCUFORGE_COPY

DCUFORGE_DRIVER(cuStreamCreate, (CUstream * stream, unsigned flags),
                cudaStreamCreateWithFlags(stream, flags))
DCUFORGE_DRIVER(cuStreamDestroy, (CUstream stream), cudaStreamDestroy(stream))
DCUFORGE_DRIVER(cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
DCUFORGE_DRIVER(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
                cudaStreamWaitEvent(stream, event, flags))
DCUFORGE_DRIVER(cuEventCreate, (CUevent * event, unsigned flags),
                cudaEventCreateWithFlags(event, flags))
DCUFORGE_DRIVER(cuEventDestroy, (CUevent event), cudaEventDestroy(event))
DCUFORGE_DRIVER(cuEventRecord, (CUevent event, CUstream stream), cudaEventRecord(event, stream))
DCUFORGE_DRIVER(cuEventSynchronize, (CUevent event), cudaEventSynchronize(event))
DCUFORGE_DRIVER(cuEventElapsedTime, (float* milliseconds, CUevent start, CUevent stop),
                cudaEventElapsedTime(milliseconds, start, stop))

#undef DCUFORGE_BY_HIP
#undef DCUFORGE_DRIVER

#define DCUFORGE_LOADS(name)             \
  CUresult name(DCUFORGE_ANY_PARAMETERS) \
      DCUFORGE_REFUSED("the GPU cannot run a module of PTX or of NVIDIA's machine code")
DCUFORGE_LOADS(cuModuleLoad);
DCUFORGE_LOADS(cuModuleLoadData);
DCUFORGE_LOADS(cuModuleLoadDataEx);
DCUFORGE_LOADS(cuModuleLoadFatBinary);
DCUFORGE_LOADS(cuModuleGetFunction);
DCUFORGE_LOADS(cuModuleGetGlobal);
DCUFORGE_LOADS(cuModuleUnload);
DCUFORGE_LOADS(cuLaunchKernel);
#undef DCUFORGE_LOADS
