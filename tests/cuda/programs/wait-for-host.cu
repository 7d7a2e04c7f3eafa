// One thread waits until the host sets a flag in pinned memory. No other thread of the GPU is
// involved.
#include <cstdio>
__global__ void wait_then_put(volatile int* flag, int* out) {
  while (*flag == 0) {
  }
  *out = 31;
}
int main() {
  int *flag, *d, h = 0;
  cudaMallocHost(&flag, sizeof *flag);
  cudaMalloc(&d, sizeof h);
  *flag = 0;
  wait_then_put<<<1, 1>>>(flag, d);
  *(volatile int*)flag = 1;
  cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
  printf("%d\n", h);
}
