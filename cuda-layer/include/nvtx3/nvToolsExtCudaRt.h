// Names for a profiler to show. They are not kept.
#pragma once
#pragma GCC system_header
#include <driver_types.h>
#include <nvtx3/nvToolsExt.h>

static __inline__ void nvtxNameCudaDeviceA(int device, const char* name) {}
static __inline__ void nvtxNameCudaStreamA(cudaStream_t stream, const char* name) {}
static __inline__ void nvtxNameCudaEventA(cudaEvent_t event, const char* name) {}

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
