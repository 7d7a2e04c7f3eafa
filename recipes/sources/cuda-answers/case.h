// What every case shares: one block of 128 threads reads 1024 fixed words,
// and each thread writes up to 8.
#pragma once
#include <cuda_runtime.h>
#include <cstdio>

__global__ void kernel(const unsigned* in, unsigned* out);

int main() {
  static unsigned in[1024], out[128 * 8];
  unsigned state = 906, *device_in, *device_out;
  for (unsigned& word : in) state = state * 1664525u + 1013904223u, word = state ^ (state >> 15);
  cudaMalloc(&device_in, sizeof in);
  cudaMalloc(&device_out, sizeof out);
  cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice);
  cudaMemset(device_out, 0, sizeof out);
  kernel<<<1, 128>>>(device_in, device_out);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) return 1;
  cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost);
  for (int at = 0; at < 128 * 8; ++at) std::printf("%x%c", out[at], at % 8 == 7 ? '\n' : ' ');
}

#define OUT(slot) out[threadIdx.x * 8 + (slot)]
