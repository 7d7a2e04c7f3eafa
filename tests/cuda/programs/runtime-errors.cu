// The runtime's statuses: their numbers and names, and how long the last one stays.
#include <cstdio>

#define SHOW(status) show(#status, status)
void show(const char* what, cudaError_t status) {
  printf("%s: %d %s, %s\n", what, status, cudaGetErrorName(status), cudaGetErrorString(status));
}

__device__ int pair[2];
__global__ void idle() {}

int main() {
  int value, *memory, three[3] = {};
  SHOW(cudaSetDevice(1000));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&memory, size_t(1) << 50));
  SHOW(cudaMemcpyToSymbol(pair, three, sizeof three));
  SHOW(cudaMemcpyToSymbol(value, three, sizeof value));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(0), 0));
  SHOW(cudaFree(nullptr));
  SHOW(cudaGetLastError());

  idle<<<1, 2048>>>();
  SHOW(cudaDeviceSynchronize());
  printf("a block of 2048 fails: %d\n", cudaGetLastError() != cudaSuccess);
  SHOW(cudaGetLastError());

  for (int number : {3,   4,   7,   8,   9,   12,  16,  17,  18,  20,  21,  31,  35,  52,  98,
                     100, 200, 201, 209, 214, 215, 217, 301, 400, 500, 600, 700, 701, 702, 704,
                     705, 709, 710, 712, 713, 715, 716, 719, 720, 800, 801, 900, 901, 999, 1234})
    show("status", cudaError_t(number));
}
