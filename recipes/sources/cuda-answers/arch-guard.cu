#include "case.h"
#include <cuda_fp16.h>
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double*, double) { return 0; }
#endif
__host__ __device__ int where() {
#ifdef __CUDA_ARCH__
  return __popc(255);
#else
  return 1;
#endif
}
__device__ unsigned total(unsigned v) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(0xffffffff, v);
#elif __CUDA_ARCH__ >= 700
  return 7;
#else
  __trap();
  return 0;
#endif
}
__global__ void kernel(const unsigned* in, unsigned* out) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
  OUT(0) = total(in[threadIdx.x]);
#endif
#if (__CUDA_ARCH__ >= 610) && (CUDART_VERSION >= 11000)
  OUT(1) = __dp4a(in[threadIdx.x], in[1], 0u);
#endif
  OUT(2) = where();
}
