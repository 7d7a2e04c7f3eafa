// CUDA's runtime, as C has it.
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__
#pragma GCC system_header
#include <builtin_types.h>
#include <cuda_device_runtime_api.h>

#define CUDART_VERSION 12040
#define __CUDART_API_VERSION CUDART_VERSION

DCUFORGE_API cudaRuntimeGetVersion(int* version) {
  DCUFORGE_NEED(version);
  *version = CUDART_VERSION;
  return cudaSuccess;
}

DCUFORGE_API cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

#endif
