// CUDA's 8-bit floats.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#include <cuda_bf16.h>
#include <cuda_fp8.hpp>
#endif
