#include <cuda_runtime.h>
__global__ void sum(float* x) { x[threadIdx.x] += __shfl_down_sync(~0u, x[threadIdx.x], 16); }
