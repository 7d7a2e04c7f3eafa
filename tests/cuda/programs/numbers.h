// What the programs for numbers share. Each slot is a digest of many exact results.
#pragma once
#include <cstring>

#include "case.h"

// Which NaN an operation gives is not a part of its meaning.
struct Digest {
  unsigned value = 0;

  __host__ __device__ void word(unsigned bits) {
    value = (value ^ value >> 15) * 0x9e3779b1 + bits;
  }
  template <class Integer>
  __host__ __device__ void add(Integer number) {
    word(number), word(static_cast<unsigned long long>(number) >> 32), word(sizeof number);
  }
  __host__ __device__ void add(double number) {
    unsigned long long bits = 1;
    if (number == number) memcpy(&bits, &number, sizeof bits);
    add(bits);
  }
  __host__ __device__ void add(float number) { add(double(number)), word(4); }
  template <class... Numbers>
  __host__ __device__ void operator()(Numbers... numbers) {
    (add(numbers), ...);
  }
};

template <class... Numbers>
__host__ __device__ unsigned digest_of(Numbers... numbers) {
  Digest digest;
  digest(numbers...);
  return digest.value;
}

__host__ __device__ inline float float_from(unsigned bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Prints what host code computes for each of 128 threads, in one line.
inline bool print_from_host(void (*compute)(unsigned thread, unsigned* slots)) {
  Digest digests[8];
  for (unsigned thread = 0; thread < 128; ++thread) {
    unsigned slots[8] = {};
    compute(thread, slots);
    for (int slot = 0; slot < 8; ++slot) digests[slot].word(slots[slot]);
  }
  for (const Digest& digest : digests) std::printf("%x ", digest.value);
  return std::printf("on the host\n");
}
