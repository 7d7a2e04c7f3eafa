// For kernels of one block, of any shape. A launch prints a line of checksums, one for each slot.
#pragma once
#include <cuda_runtime.h>
#include <cstdio>

constexpr int slots = 16;
__device__ unsigned checksums[slots];

__device__ inline int rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__host__ __device__ inline unsigned mixed(unsigned word) {
  word = (word ^ word >> 15) * 0x2c1b3c6du + 906;
  return word ^ word >> 13;
}

// It matters which thread sees the value, and as which of its items.
__device__ inline void see(int slot, unsigned value, int item = 0) {
  atomicAdd(&checksums[slot], mixed(value + mixed(rank_in_block() * 64 + item)));
}
template <class Value, int Items>
__device__ void see(int slot, Value (&values)[Items]) {
  for (int item = 0; item < Items; ++item) see(slot, values[item], item);
}
template <class Value, int Items>
__device__ void fill(Value (&values)[Items], unsigned bound = 0xffffffff) {
  for (int item = 0; item < Items; ++item)
    values[item] = mixed(rank_in_block() * Items + item) % bound;
}

inline void print_checksums(const char* name, void (*kernel)(), dim3 block) {
  unsigned sums[slots] = {};
  cudaMemcpyToSymbol(checksums, sums, sizeof sums);
  kernel<<<1, block>>>();
  cudaMemcpyFromSymbol(sums, checksums, sizeof sums);
  std::printf("%s %ux%ux%u:", name, block.x, block.y, block.z);
  for (unsigned sum : sums)
    if (sum != 0) std::printf(" %08x", sum);
  std::printf("\n");
}
