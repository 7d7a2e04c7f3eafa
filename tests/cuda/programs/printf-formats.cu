// A kernel prints with many formats, and printf returns the number of its arguments.
#include <cstdio>
__global__ void k(const char* unused) {
  printf("%5d|%-4u|%#x|%lld|%c\n", -3, threadIdx.x, 255, 1ll << 40, 'q');
  printf("%.2f %e %g %s %%\n", 1.25f, 1024.0, .5, "text");
  int n = printf("%d %d\n", blockDim.x, warpSize);
  printf("returned %d\n", n);
}
int main() {
  k<<<1, 1>>>(nullptr);
  cudaDeviceSynchronize();
}
