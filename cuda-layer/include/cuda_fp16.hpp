// The definitions behind cuda_fp16.h. C has none of them.
#ifndef __CUDA_FP16_HPP__
#define __CUDA_FP16_HPP__
#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__
#include <dcuforge/cuda/half.h>
#endif
#endif
