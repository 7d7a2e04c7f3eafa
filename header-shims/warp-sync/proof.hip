#include <hip/hip_runtime.h>

__global__ void total(float* values) {
  float sum = values[threadIdx.x];
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, offset);
  __syncwarp();
  if (__any_sync(__activemask(), sum > 0)) values[threadIdx.x] = sum;
}
