// The calls of the runtime that a kernel can make. It cannot launch another.
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__
#pragma GCC system_header
#include <driver_types.h>

#ifdef DCUFORGE_GPU_COMPILER
// A launch never overlaps the one before it in its stream, so there is nothing to wait for.
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
#endif

#endif
