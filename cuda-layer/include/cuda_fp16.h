// CUDA's halves.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#include <cuda_fp16.hpp>
#endif
