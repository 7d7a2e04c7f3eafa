#pragma once
#pragma GCC system_header
#include <c10/cuda/CUDACachingAllocator.h>

#ifdef DCUFORGE_TORCH_MASQUERADES
namespace c10::cuda::impl {
using CUDAGuardImpl = hip::HIPGuardImplMasqueradingAsCUDA;
}
#endif
