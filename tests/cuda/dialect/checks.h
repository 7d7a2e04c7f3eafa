#pragma once
#include <cstdio>

__device__ int right_checks;

#define CHECK(...) \
  ((__VA_ARGS__) ? (void)atomicAdd(&right_checks, 1) : (void)printf("line %d is wrong\n", __LINE__))

inline void print_checks() {
  int count = 0;
  cudaMemcpyFromSymbol(&count, right_checks, sizeof count);
  printf("%d are right\n", count);
}
