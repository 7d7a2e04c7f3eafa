// CUDA's mathematical functions. A .cu file has them without an include.
#ifndef __MATH_FUNCTIONS_H__
#define __MATH_FUNCTIONS_H__
#include <cuda_runtime.h>
#include <math.h>
#endif
