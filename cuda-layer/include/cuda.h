// CUDA's driver API, as far as it needs no module of NVIDIA's code.
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__
#pragma GCC system_header
#include <dcuforge/runtime/driver.h>
#include <dcuforge/runtime/tensor_maps.h>

#define CUDA_VERSION 12040

#endif
