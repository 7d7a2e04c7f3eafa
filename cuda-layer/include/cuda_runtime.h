// CUDA's runtime, with the forms that only C++ has.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#pragma GCC system_header
#include <vector_functions.h>
// clang-format off
#include <dcuforge/hip_view/enter.h>
#include <dcuforge/hip_view/leave.h>
// clang-format on

#ifdef DCUFORGE_GPU_COMPILER
// clang calls this for <<<...>>>.
extern "C" hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                 hipStream_t stream = nullptr);
#endif

#endif
