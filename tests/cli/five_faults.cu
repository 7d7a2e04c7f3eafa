// Half ported, so the CUDA layer leaves it alone.
// It has a header that hipify leaves, a warp intrinsic, a forgotten include and a half atomic.
// The fifth fault is an option that the test adds.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <hip/hip_runtime.h>

__global__ void warp_maximum(const float* values, int count, __half* total) {
  float most = threadIdx.x < count ? values[threadIdx.x] : -FLT_MAX;
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    most = fmaxf(most, __shfl_down_sync(0xffffffff, most, offset));
  if (threadIdx.x % warpSize == 0) atomicAdd(total, __float2half(most));
}
