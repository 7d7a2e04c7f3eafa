#include <ATen/cuda/CUDAContext.h>

extern "C" void host(int* out) {
  cudaDeviceProp properties;
  (void)cudaGetDeviceProperties(&properties, 0);
  (void)cudaDeviceGetAttribute(&out[0], cudaDevAttrWarpSize, 0);
  out[1] = properties.warpSize;
  out[2] = at::cuda::warp_size();
  out[3] = at::cuda::getCurrentDeviceProperties()->warpSize;
}
