// The built-in variables. A host file may name them in code that it never runs.
#ifndef __DEVICE_LAUNCH_PARAMETERS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#pragma GCC system_header
#include <vector_types.h>

#ifndef DCUFORGE_GPU_COMPILER
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;
#endif

#endif
