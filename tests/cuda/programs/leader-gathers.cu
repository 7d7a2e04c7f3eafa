// Lanes with the same key pool their values in shared memory, and one of them adds the sum to
// global memory. There is no __syncwarp: the code counts on the lanes of a warp running each
// statement together.
#include <cstdio>
#include <cuda_runtime.h>
__global__ void histogram(const int* key, const float* value, float* bins) {
  __shared__ float pool[64];
  int t = threadIdx.x, k = key[t];
  int first = __ffs(__match_any_sync(~0u, k)) - 1;
  bool leads = first == t % 32;
  float* mine = &pool[t / 32 * 32 + first];
  for (int c = 0; c < 3; c++) {
    if (leads) *mine = 0;
    atomicAdd(mine, value[t]);
    if (leads) atomicAdd(&bins[k], *mine);
  }
}
int main() {
  int* key;
  float *value, *bins;
  cudaMallocManaged(&key, 256);
  cudaMallocManaged(&value, 256);
  cudaMallocManaged(&bins, 8);
  for (int i = 0; i < 64; i++) key[i] = i % 2, value[i] = 1;
  bins[0] = bins[1] = 0;
  histogram<<<1, 64>>>(key, value, bins);
  cudaDeviceSynchronize();
  printf("%g %g (right: 96 96)\n", bins[0], bins[1]);
}
