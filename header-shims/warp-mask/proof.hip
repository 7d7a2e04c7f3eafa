// Fails from HIP 6.2 on, whose own function demands a mask of 64 bits.
#include <hip/hip_runtime.h>

__global__ void next(float* values) {
  values[threadIdx.x] = __shfl_down_sync(0xffffffff, values[threadIdx.x], 1);
}
