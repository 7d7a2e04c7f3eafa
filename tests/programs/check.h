// Compares each thread's result with the expected one.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

// Two wavefronts.
constexpr int threads = 128;

// Prints "NAME ok" if every thread's result is the expected one.
template <class Expected>
void check(const char* name, void (*kernel)(long long*), Expected expected) {
  long long* results;
  if (hipMallocManaged(&results, threads * sizeof *results) ||
      hipMemset(results, 0, threads * sizeof *results))
    abort();
  hipLaunchKernelGGL(kernel, 1, threads, 0, 0, results);
  if (hipDeviceSynchronize()) abort();
  for (int thread = 0; thread < threads; thread++) {
    if (results[thread] != static_cast<long long>(expected(thread))) {
      printf("%s wrong: thread %d got %lld\n", name, thread, results[thread]);
      return;
    }
  }
  printf("%s ok\n", name);
}

#define KERNEL(name) __global__ void name(long long* out)
#define CHECK(name, ...) check(#name, name, [](int t) { return __VA_ARGS__; })
