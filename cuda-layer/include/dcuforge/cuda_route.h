// Every compile on the CUDA route reads this first, as nvcc's read cuda_runtime.h.
#pragma once
#pragma GCC system_header
#include <dcuforge/hip_view/hide_platform.h>

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 4
#define __CUDACC_VER_BUILD__ 131
#define __CUDA_API_VER_MAJOR__ __CUDACC_VER_MAJOR__
#define __CUDA_API_VER_MINOR__ __CUDACC_VER_MINOR__
#define __CUDA_ARCH_LIST__ DCUFORGE_CUDA_ARCH
#ifdef DCUFORGE_DEVICE_PASS
#define __CUDA_ARCH__ DCUFORGE_CUDA_ARCH
#endif

#include <cuda_runtime.h>
#include <dcuforge/cuda/device.h>
#include <dcuforge/cuda/textures.h>
#include <device_launch_parameters.h>

// nvcc gives host code these too.
#include <math.h>
#include <time.h>
