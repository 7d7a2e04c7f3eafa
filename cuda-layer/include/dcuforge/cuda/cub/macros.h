// CUB's macros.
#pragma once
#include <cub/version.cuh>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>

#include <dcuforge/cuda/base.h>

#ifdef DCUFORGE_DEVICE_PASS
#define CUB_PTX_ARCH DCUFORGE_CUDA_ARCH
#else
#define CUB_PTX_ARCH 0
#endif
#define CUB_RUNTIME_FUNCTION __host__

#define CUB_WARP_THREADS(arch) DCUFORGE_WARP
#define CUB_LOG_WARP_THREADS(arch) (DCUFORGE_WARP == 64 ? 6 : 5)
#define CUB_PTX_WARP_THREADS CUB_WARP_THREADS(0)
#define CUB_PTX_LOG_WARP_THREADS CUB_LOG_WARP_THREADS(0)
#define CUB_SMEM_BANKS(arch) 32
#define CUB_LOG_SMEM_BANKS(arch) 5
#define CUB_PTX_SMEM_BANKS CUB_SMEM_BANKS(0)
#define CUB_PTX_LOG_SMEM_BANKS CUB_LOG_SMEM_BANKS(0)

#ifndef CUB_MAX
#define CUB_MAX(x, y) ((y) > (x) ? (y) : (x))
#endif
#ifndef CUB_MIN
#define CUB_MIN(x, y) ((y) < (x) ? (y) : (x))
#endif
#define CUB_QUOTIENT_FLOOR(x, y) ((x) / (y))
#define CUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))
#define CUB_ROUND_DOWN_NEAREST(x, y) (CUB_QUOTIENT_FLOOR(x, y) * (y))
#define CUB_ROUND_UP_NEAREST(x, y) (CUB_QUOTIENT_CEILING(x, y) * (y))

namespace cub {

inline cudaError_t Debug(cudaError_t status, const char* file, int line) {
#ifdef CUB_STDERR
  if (status != cudaSuccess)
    std::fprintf(stderr, "CUDA error %d [%s, %d]: %s\n", status, file, line,
                 cudaGetErrorString(status));
#endif
  return status;
}

}  // namespace cub

#ifndef CubDebug
#define CubDebug(status) ::cub::Debug(cudaError_t(status), __FILE__, __LINE__)
#endif
#ifndef CubDebugExit
#define CubDebugExit(status) \
  if (CubDebug(status)) {    \
    std::exit(1);            \
  }
#endif

// A project may ask for CUB inside a namespace of its own.
#ifdef THRUST_CUB_WRAPPED_NAMESPACE
#define CUB_WRAPPED_NAMESPACE THRUST_CUB_WRAPPED_NAMESPACE
#endif
#if defined(CUB_WRAPPED_NAMESPACE)
namespace CUB_WRAPPED_NAMESPACE {
namespace cub = ::cub;
}
#elif defined(CUB_NS_PREFIX)
CUB_NS_PREFIX
namespace cub = ::cub;
CUB_NS_POSTFIX
#endif
#ifndef CUB_NS_QUALIFIER
#define CUB_NS_QUALIFIER ::cub
#endif
#define CUB_NAMESPACE_BEGIN namespace cub {
#define CUB_NAMESPACE_END }
