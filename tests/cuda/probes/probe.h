// A probe is a kernel whose threads each get their own operands,
// and report the value of many expressions.
// The first 1,024 threads have every pair of 32 edge values. The rest have random ones.
#pragma once
#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

constexpr int THREADS = 1536, MOST_SLOTS = 512, NEAR_VALUES = 16;
using u16 = unsigned short;
using u64 = unsigned long long;

struct Operands {
  unsigned a, b, c;
  u64 la, lb, lc;
  float x, y, z;
  double dx, dy, dz;
  // The bits of halves, and of bfloat16.
  u16 ha, hb, hc, ba, bb, bc;
  // For what is approximate. Only the first NEAR_VALUES threads count.
  float mild;
};

struct Results {
  int slots;
  const char* names[MOST_SLOTS];
  float tolerances[MOST_SLOTS];
  u64 values[MOST_SLOTS][THREADS];
  // For kernels to change. It starts as zeros.
  alignas(16) unsigned scratch[THREADS * 16];
};

// Which NaN an operation gives is not a part of its meaning.
__device__ inline u64 as_half(u16 bits) { return (bits & 0x7fff) > 0x7c00 ? 0x7fff : bits; }
__device__ inline u64 as_bfloat(u16 bits) { return (bits & 0x7fff) > 0x7f80 ? 0x7fff : bits; }
__device__ inline u64 as_halves(unsigned bits) { return as_half(bits) | as_half(bits >> 16) << 16; }
__device__ inline u64 as_bfloats(unsigned bits) {
  return as_bfloat(bits) | as_bfloat(bits >> 16) << 16;
}
__device__ inline u64 recorded(float value) {
  return value != value ? 0x7fffffff : __float_as_uint(value);
}
__device__ inline u64 recorded(double value) {
  return value != value ? ~0ull : __double_as_longlong(value);
}
// A signed result is extended, so its type counts too.
template <class Integer, class = std::enable_if_t<std::is_integral<Integer>::value>>
__device__ u64 recorded(Integer value) {
  return value;
}

struct Probe : Operands {
  Results* results;
  unsigned rank, thread;
  int slot;

  __device__ void see(const char* name, u64 value, float tolerance = 0) {
    if (thread == 0) results->names[slot] = name, results->tolerances[slot] = tolerance;
    results->values[slot++][thread] = value;
  }
  // 16 words that are this thread's own, and 2,048 that are its block's.
  __device__ unsigned* own_words() const { return results->scratch + thread * 16; }
  __device__ unsigned* block_words() const { return results->scratch + (thread - rank) * 16; }
};

#define SEE(...) see(#__VA_ARGS__, recorded(__VA_ARGS__))
// It may differ by `tolerance`, or by that share of a value above 1.
#define NEAR(tolerance, ...) see(#__VA_ARGS__, __float_as_uint(float(__VA_ARGS__)), tolerance)

template <class Kind>
__global__ void probe_kernel(const Operands* operands, Results* results) {
  Kind probe;
  probe.rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  probe.thread = blockIdx.x * 128 + probe.rank;
  static_cast<Operands&>(probe) = operands[probe.thread];
  probe.results = results, probe.slot = 0;
  probe.run();
  if (probe.thread == 0) results->slots = probe.slot;
}

struct Registered {
  Registered(const char* name, void (*kernel)(const Operands*, Results*), dim3 block,
             bool is_cooperative);
};

#define PROBE_IN(name, block, is_cooperative)                                            \
  struct name : Probe {                                                                  \
    __device__ void run();                                                               \
  };                                                                                     \
  static Registered registered_##name(#name, probe_kernel<name>, block, is_cooperative); \
  __device__ void name::run()
#define PROBE(name) PROBE_IN(name, dim3(128), false)
