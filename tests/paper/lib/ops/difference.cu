#include <cuda_runtime.h>

__global__ void subtract(const float* a, const float* b, float* out) {
  out[threadIdx.x] = a[threadIdx.x] - b[threadIdx.x];
}

void difference(const float* a, const float* b, float* out, int count, cudaStream_t stream) {
  subtract<<<1, count, 0, stream>>>(a, b, out);
}
