// Reads the headers of libc10_hip, in HIP's view. The bridges give their names CUDA's spelling.
#pragma once
#pragma GCC system_header

// Those headers include these, which must have the meaning that they have in a CUDA build.
#include <c10/core/Allocator.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/ScalarType.h>
#include <c10/core/StorageImpl.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/GPUTrace.h>
#include <c10/macros/Macros.h>
#include <c10/util/BFloat16.h>
#include <c10/util/Exception.h>
#include <c10/util/Half.h>
#include <c10/util/Registry.h>
#include <c10/util/complex.h>
#include <c10/util/typeid.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

// clang-format off
#include <dcuforge/hip_view/enter.h>
// CUDAGraphsC10Utils.h has one that takes CUDA's enum.
#define CUDAStreamCaptureModeGuard HIPStreamCaptureModeGuard
#include <c10/hip/HIPMacros.h>
// The second version of hipify keeps torch's own names, and changes only those of CUDA's runtime.
#ifdef C10_CUDA_API
#include <c10/hip/HIPGuard.h>
#else
#define DCUFORGE_TORCH_MASQUERADES 1
#include <ATen/hip/impl/HIPGuardImplMasqueradingAsCUDA.h>
#endif
#include <ATen/hip/HIPConfig.h>
#include <c10/hip/HIPCachingAllocator.h>
#include <c10/hip/HIPGraphsC10Utils.h>
#undef CUDAStreamCaptureModeGuard
#include <dcuforge/hip_view/leave.h>
// clang-format on

#undef AT_ROCM_ENABLED
#define AT_ROCM_ENABLED() 0

#ifdef DCUFORGE_TORCH_MASQUERADES
#define C10_CUDA_API C10_HIP_API
#define C10_CUDA_EXPORT C10_HIP_EXPORT
#define C10_CUDA_IMPORT C10_HIP_IMPORT

// All that needs no bridge, whatever this release has of it.
namespace c10::cuda {
using namespace c10::hip;
}
#endif

// ATen's loops ask this of nvcc, whose other lambdas hide their signature from the host. None of
// clang's does.
#if defined(DCUFORGE_GPU_COMPILER) && !defined(__nv_is_extended_host_device_lambda_closure_type)
#define __nv_is_extended_host_device_lambda_closure_type(...) true
#endif
