// Every lane of a wavefront goes for the same word at once.
#include "check.h"

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

// Runs `contend` in all threads on a zeroed word, then gives every thread what `read` finds there.
template <class T, class Contend, class Read>
__device__ void contest(long long* out, Contend contend, Read read) {
  T* cell = reinterpret_cast<T*>(out);
  contend(cell);
  __syncthreads();
  const long long result = read(cell);
  __syncthreads();
  out[threadIdx.x] = result;
}

KERNEL(neighbouring_halves) {
  contest<__half>(
      out,
      [](__half* pair) { atomicAdd(pair + threadIdx.x % 2, __float2half(1 + threadIdx.x % 2)); },
      [](__half* pair) { return __half2float(pair[0]) * 1000 + __half2float(pair[1]); });
}

KERNEL(half_pair) {
  contest<__half2>(
      out, [](__half2* pair) { atomicAdd(pair, __floats2half2_rn(1, 2)); },
      [](__half2* pair) { return __low2float(*pair) * 1000 + __high2float(*pair); });
}

KERNEL(bfloat) {
  contest<__hip_bfloat16>(
      out, [](__hip_bfloat16* pair) { atomicAdd(pair + 1, __float2bfloat16(1)); },
      [](__hip_bfloat16* pair) { return __bfloat162float(pair[1]); });
}

// Each old value is returned once, so together they set every bit.
KERNEL(old_values) {
  const auto count = [](__half2* cells) {
    const int old = __low2float(atomicAdd(cells, __floats2half2_rn(1, 1)));
    atomicOr(reinterpret_cast<unsigned*>(cells) + 1 + old / 32, 1u << old % 32);
  };
  contest<__half2>(out, count, [](__half2* cells) {
    const unsigned* bits = reinterpret_cast<unsigned*>(cells) + 1;
    return __popc(bits[0]) + __popc(bits[1]) + __popc(bits[2]) + __popc(bits[3]);
  });
}

KERNEL(one_winner) {
  const auto claim = [](unsigned short* cells) {
    if (atomicCAS(cells + 1, 0, threadIdx.x + 1) == 0)
      atomicAdd_block(reinterpret_cast<int*>(cells) + 1, 1);
  };
  contest<unsigned short>(out, claim,
                          [](unsigned short* cells) { return cells[0] * 1000 + cells[2]; });
}

// The project's own, which compares magnitudes and so can be told from HIP's.
__device__ float atomicMax(float* address, float value) {
  return __int_as_float(atomicMax(reinterpret_cast<int*>(address), __float_as_int(fabsf(value))));
}

KERNEL(own_maximum) {
  contest<float>(
      out, [](float* cell) { atomicMax(cell, -float(threadIdx.x)); },
      [](float* cell) { return *cell; });
}

int main() {
  CHECK(neighbouring_halves, 64 * 1000 + 128);
  CHECK(half_pair, 128 * 1000 + 256);
  CHECK(bfloat, 128);
  CHECK(old_values, 128);
  CHECK(one_winner, 1);
  CHECK(own_maximum, 127);
}
