// A block may have all the shared memory of its compute unit, with no opting in.
#pragma once
// clang-format off: it cannot break this condition.
#if __has_include(<hip/hip_runtime_api.h>) && \
    (defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_HCC__))
// clang-format on
#include <hip/hip_runtime_api.h>

#define cudaDevAttrMaxSharedMemoryPerBlockOptin hipDeviceAttributeMaxSharedMemoryPerBlock
#define cudaDevAttrReservedSharedMemoryPerBlock hipDeviceAttributeReservedSharedMemPerBlock
#define cudaFuncAttributes hipFuncAttributes
#define cudaFuncGetAttributes hipFuncGetAttributes

#if HIP_VERSION_MAJOR < 6
#define sharedMemPerBlockOptin sharedMemPerBlock
#define sharedMemPerMultiprocessor maxSharedMemoryPerMultiProcessor
#endif
#endif
