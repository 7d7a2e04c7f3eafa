// For kernels whose threads each gather one word. A launch prints a digest of them all.
#pragma once
#include <cuda_runtime.h>
#include <cstdio>

__device__ inline unsigned rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned threads() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned mixed(unsigned word) {
  word = (word + 1) * 2654435761u;
  return word ^ word >> 15;
}

constexpr int most_threads = 2048;
__device__ __align__(16) unsigned gathered[most_threads];
__device__ inline void see(unsigned word) {
  unsigned& own = gathered[blockIdx.x * threads() + rank()];
  own = mixed(own) + word;
}

inline void print_digest(const char* name) {
  static unsigned words[most_threads], zeros[most_threads];
  const cudaError_t launched = cudaGetLastError(), ended = cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(words, gathered, sizeof words);
  cudaMemcpyToSymbol(gathered, zeros, sizeof zeros);
  unsigned digest = 0;
  for (unsigned word : words) digest = digest * 1000003u + word;
  std::printf("%s: %d %d %08x\n", name, launched, ended, digest);
  std::fflush(stdout);
}

#define RUN(kernel, blocks, block, ...) \
  (kernel<<<blocks, block>>>(__VA_ARGS__), print_digest(#kernel " " #block))
