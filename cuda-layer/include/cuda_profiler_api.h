// Marks for NVIDIA's profiler. With no profiler they do nothing.
#ifndef __CUDA_PROFILER_API_H__
#define __CUDA_PROFILER_API_H__
#pragma GCC system_header
#include <driver_types.h>

DCUFORGE_HINT(cudaProfilerStart, (void))
DCUFORGE_HINT(cudaProfilerStop, (void))

#endif
