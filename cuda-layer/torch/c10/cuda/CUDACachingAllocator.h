#pragma once
#pragma GCC system_header
#include <c10/cuda/CUDAGraphsC10Utils.h>
#include <c10/cuda/CUDAStream.h>

#ifdef DCUFORGE_TORCH_MASQUERADES
namespace c10::cuda::CUDACachingAllocator {

using namespace hip::HIPCachingAllocator;
using CUDAAllocator = hip::HIPCachingAllocator::HIPAllocator;

// Memory from this one says that it is on a "cuda" device.
using hip::HIPCachingAllocatorMasqueradingAsCUDA::get;

inline void recordStream(const DataPtr& memory, CUDAStream stream) {
  hip::HIPCachingAllocatorMasqueradingAsCUDA::recordStreamMasqueradingAsCUDA(memory, stream);
}

}  // namespace c10::cuda::CUDACachingAllocator
#endif
