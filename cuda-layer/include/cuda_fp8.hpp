// The definitions behind cuda_fp8.h. C has none of them.
#ifndef __CUDA_FP8_HPP__
#define __CUDA_FP8_HPP__
#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__
#include <dcuforge/cuda/fp8.h>
#endif
#endif
