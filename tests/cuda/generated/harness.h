// What the generated kernels call, and the program that runs those that its arguments number.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <unistd.h>

#ifndef SECONDS_PER_KERNEL
#define SECONDS_PER_KERNEL 20
#endif

constexpr unsigned INPUTS = 1024, MOST_THREADS = 3 * 1024;

// Each field has one commutative update, so the order of the threads does not show.
struct Cells {
  unsigned lock[4], locked[4], ticket, served, queued, product[4], maximum[4], sum[4];
};

__device__ inline unsigned mix(unsigned a, unsigned b) { return (a ^ a >> 15) * 0x2c1b3c6du + b; }
__device__ inline unsigned long long wide(unsigned a, unsigned b) { return a * (1ull << 32) + b; }
__device__ inline unsigned narrow(unsigned long long a) { return mix(a >> 32, a); }

template <class Words>
__device__ unsigned folded(const Words& words) {
  unsigned result = 0;
  for (unsigned i = 0; i < sizeof words / 4; ++i)
    result = mix(result, reinterpret_cast<const unsigned*>(&words)[i]);
  return result;
}

__device__ inline bool has(unsigned lanes, unsigned lane) { return lanes >> lane & 1; }
__device__ inline unsigned lowest(unsigned lanes) { return __ffs(lanes) - 1; }
__device__ inline unsigned highest(unsigned lanes) { return 31 - __clz(lanes); }
__device__ inline unsigned below(unsigned lanes, unsigned lane) { return lanes & ~(~0u << lane); }
__device__ inline unsigned above(unsigned lanes, unsigned lane) { return lanes & ~1u << lane; }

__device__ inline unsigned one_of(unsigned lanes, unsigned choice) {
  const unsigned later = above(lanes, choice % 32);
  return lowest(later ? later : lanes);
}

// A shuffle from a lane that takes no part gives an undefined value, which this drops.
__device__ inline unsigned if_from(unsigned lanes, unsigned source, unsigned value) {
  return has(lanes, source) ? value : 1;
}

// The lane that each kind of shuffle reads.
__device__ inline unsigned source(unsigned lane, unsigned index, unsigned width) {
  return lane / width * width + index % width;
}
__device__ inline unsigned source_up(unsigned lane, unsigned delta, unsigned width) {
  return lane % width < delta ? lane : lane - delta;
}
__device__ inline unsigned source_down(unsigned lane, unsigned delta, unsigned width) {
  return lane % width + delta < width ? lane + delta : lane;
}
__device__ inline unsigned source_xor(unsigned lane, unsigned bits, unsigned width) {
  return (lane ^ bits) / width > lane / width ? lane : lane ^ bits;
}

__device__ inline volatile unsigned& fresh(unsigned& word) { return word; }

struct Launch {
  int number;
  void (*kernel)(const unsigned* in, unsigned* out, Cells* totals);
  unsigned blocks, width, height;
};

struct Memory {
  unsigned in[INPUTS], out[MOST_THREADS];
  Cells totals;
};

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
  exit(1);
}

inline unsigned long long stirred(unsigned long long state, unsigned word) {
  return ((state ^ state >> 29) + word + 1) * 0x9e3779b97f4a7c15ull;
}

inline unsigned answer_of(const Launch& launch, Memory* device) {
  Memory host = {};
  unsigned long long state = launch.number;
  for (unsigned& word : host.in) word = (state = stirred(state, 0)) >> 32;
  check(cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice));
  const dim3 block(launch.width, launch.height);
  launch.kernel<<<launch.blocks, block>>>(device->in, device->out, &device->totals);
  check(cudaGetLastError());
  unsigned words[sizeof host / 4];
  check(cudaMemcpy(words, device, sizeof words, cudaMemcpyDeviceToHost));
  for (unsigned word : words) state = stirred(state, word);
  return state >> 32;
}

template <int Count>
void print_answers(const Launch (&launches)[Count], char** numbers) {
  Memory* device;
  check(cudaMalloc(&device, sizeof *device));
  for (; *numbers; ++numbers)
    for (const Launch& launch : launches)
      if (launch.number == atoi(*numbers)) {
        alarm(SECONDS_PER_KERNEL);
        printf("%d %08x\n", launch.number, answer_of(launch, device));
        fflush(stdout);
      }
}
