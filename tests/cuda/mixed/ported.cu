#include <cuda_runtime.h>

#ifdef USE_ROCM
constexpr int kWarpSize = 64;
#define SHUFFLE_DOWN(value, distance) __shfl_down(value, distance)
#else
constexpr int kWarpSize = 32;
#define SHUFFLE_DOWN(value, distance) __shfl_down_sync(0xffffffff, value, distance)
#endif

__global__ void ported_kernel(int* out) {
  int total = 1;
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
    total += SHUFFLE_DOWN(total, distance);
  if (threadIdx.x == 0) out[0] = warpSize, out[1] = total;
}

extern "C" void ported(int* out) { ported_kernel<<<1, 128>>>(out); }
