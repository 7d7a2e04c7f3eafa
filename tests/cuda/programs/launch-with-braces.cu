// nvcc takes a list in braces for the grid and for the block.
#include <cstdio>
__global__ void k() {
  if (blockIdx.y == 2 && threadIdx.x == 0 && blockIdx.x == 0)
    printf("%d %d\n", gridDim.x, blockDim.x);
}
int main() {
  k<<<{2, 3}, {4}>>>();
  cudaDeviceSynchronize();
}
