// CUDA's bfloat16.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#include <cuda_fp16.h>
#include <cuda_bf16.hpp>
#endif
