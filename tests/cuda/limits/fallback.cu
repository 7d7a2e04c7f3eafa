// It names a size that is too large, and asks for no limit. It must still build.
#include <cstdio>

__global__ void tell(int kib) { printf("%d\n", kib); }

int main() {
  const int large = 96 * 1024;
  if (cudaFuncSetAttribute(tell, cudaFuncAttributeMaxDynamicSharedMemorySize, large) == cudaSuccess)
    tell<<<1, 1, large>>>(96);
  else
    tell<<<1, 1, 32 * 1024>>>(32);
  cudaDeviceSynchronize();
}
