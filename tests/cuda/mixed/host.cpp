#include <ATen/cuda/CUDAContext.h>

extern "C" void host(int* out) {
  out[0] = at::cuda::warp_size(), out[1] = at::cuda::getCurrentDeviceProperties()->warpSize;
}
