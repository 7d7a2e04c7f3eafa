// CUB's algorithms for the whole device, where the types of input and output differ.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>
#include <cub/cub.cuh>
#include <cuda/std/functional>

constexpr int COUNT = 700;
struct Square {
  __device__ long long operator()(int x) const { return 1ll * x * x; }
};
struct IsOdd {
  __device__ bool operator()(int x) const { return x & 1; }
};
template <class Value>
Value* managed() {
  Value* values;
  cudaMallocManaged(&values, COUNT * sizeof(Value));
  return values;
}
template <class Call>
void run(Call call) {
  void* room = nullptr;
  size_t bytes = 0;
  cudaError_t status = call(room, bytes);
  cudaMalloc(&room, bytes);
  if (status == cudaSuccess) status = call(room, bytes);
  if (status != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) std::puts("failed");
  cudaFree(room);
}
#define RUN(name, ...) \
  run([&](void* room, size_t& bytes) { return cub::name(room, bytes, __VA_ARGS__); })

int main() {
  auto small = managed<unsigned char>();
  auto numbers = managed<int>(), results = managed<int>(), found = managed<int>();
  auto wide = managed<long long>();
  auto halves = managed<__half>(), sorted_halves = managed<__half>();
  auto brains = managed<__nv_bfloat16>(), sorted_brains = managed<__nv_bfloat16>();
  for (int at = 0; at < COUNT; ++at) {
    small[at] = at * 37, numbers[at] = at * 7919 % 1009 - 500;
    halves[at] = __float2half(numbers[at] / 4.f), brains[at] = __float2bfloat16(numbers[at] / 4.f);
  }
  RUN(DeviceScan::ExclusiveSum, small, results, COUNT);
  std::printf("exclusive %d\n", results[COUNT - 1]);
  RUN(DeviceScan::InclusiveSum, small, results, COUNT, 0);
  std::printf("inclusive %d\n", results[COUNT - 1]);
  RUN(DeviceScan::InclusiveSum, results, 100);
  std::printf("in place %d\n", results[99]);
  RUN(DeviceReduce::Sum, small, results, COUNT);
  std::printf("sum %d\n", results[0]);
  RUN(DeviceReduce::TransformReduce, numbers, wide, COUNT, cuda::std::plus<>(), Square(), 5ll);
  std::printf("squares %lld\n", wide[0]);
  RUN(DeviceReduce::ArgMax, numbers, results, wide, COUNT);
  std::printf("largest %d at %lld\n", results[0], wide[0]);
  RUN(DeviceRadixSort::SortKeys, halves, sorted_halves, COUNT);
  RUN(DeviceRadixSort::SortPairsDescending, brains, sorted_brains, numbers, results, COUNT);
  for (int at = 0; at < COUNT; at += 233) {
    std::printf("%g %g %d\n", __half2float(sorted_halves[at]), __bfloat162float(sorted_brains[at]),
                results[at]);
  }
  RUN(DeviceSelect::If, numbers, found, COUNT, IsOdd());
  std::printf("%d odd, the last %d\n", found[0], numbers[found[0] - 1]);
}
