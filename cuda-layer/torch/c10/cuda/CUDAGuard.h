#pragma once
#pragma GCC system_header
#include <c10/cuda/CUDAStream.h>
#include <c10/cuda/impl/CUDAGuardImpl.h>

#ifdef DCUFORGE_TORCH_MASQUERADES
namespace c10::cuda {
using CUDAGuard = hip::HIPGuardMasqueradingAsCUDA;
using OptionalCUDAGuard = hip::OptionalHIPGuardMasqueradingAsCUDA;
using CUDAStreamGuard = hip::HIPStreamGuardMasqueradingAsCUDA;
using OptionalCUDAStreamGuard = hip::OptionalHIPStreamGuardMasqueradingAsCUDA;
using CUDAMultiStreamGuard = hip::HIPMultiStreamGuardMasqueradingAsCUDA;
}  // namespace c10::cuda
#endif
