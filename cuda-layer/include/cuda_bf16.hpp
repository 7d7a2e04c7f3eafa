// The definitions behind cuda_bf16.h. C has none of them.
#ifndef __CUDA_BF16_HPP__
#define __CUDA_BF16_HPP__
#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__
#include <dcuforge/cuda/bfloat16.h>
#endif
#endif
