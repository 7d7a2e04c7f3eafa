// The same three kernels as by_layer.cu has, written for HIP. Both are launched, and must agree.
#include <hip/hip_runtime.h>

extern "C" __global__ void hip_reduction(unsigned* words) {
  unsigned total = words[threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) total += __shfl_down(total, distance, 32);
  words[threadIdx.x] = total;
}

extern "C" __global__ void hip_vote(unsigned* words) {
  words[threadIdx.x] = __ballot(words[threadIdx.x] & 1) >> (threadIdx.x & 32);
}

extern "C" __global__ void hip_scan(unsigned* words) {
  unsigned total = words[threadIdx.x];
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned before = __shfl_up(total, distance, 32);
    if (threadIdx.x % 32 >= distance) total += before;
  }
  words[threadIdx.x] = total;
}

extern "C" __global__ void layer_reduction(unsigned*), layer_vote(unsigned*), layer_scan(unsigned*);

int main() {
  unsigned* words;
  if (hipMallocManaged(&words, 512 * sizeof *words) != hipSuccess) return 2;
  void (*const kernels[][2])(unsigned*) = {
      {hip_reduction, layer_reduction}, {hip_vote, layer_vote}, {hip_scan, layer_scan}};
  for (const auto& pair : kernels) {
    for (unsigned at = 0; at < 512; ++at) words[at] = at % 256 * 2654435761u >> 9;
    for (int side = 0; side < 2; ++side) pair[side]<<<1, 256>>>(words + side * 256);
    if (hipDeviceSynchronize() != hipSuccess || memcmp(words, words + 256, 256 * sizeof *words))
      return 1;
  }
}
