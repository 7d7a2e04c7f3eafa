// The layout of the vector types, and the built-in variables as values.
#include <algorithm>
#include <cstdio>
#include <type_traits>

// CUDA 12 leaves these names to the program.
struct texture {};
enum { MASK1, DEPRECATED };

template <class... Vectors>
void layouts() {
  for (size_t number : {100 * sizeof(Vectors) + alignof(Vectors)...}) printf(" %zu", number);
  printf("\n");
}
#define LAYOUTS(kind) layouts<kind##1, kind##2, kind##3, kind##4>()
#define FLAT(index, sizes) (index.x + sizes.x * (index.y + sizes.y * index.z))

template <class Sizes>
__device__ unsigned volume(const Sizes& sizes) {
  return sizes.x * sizes.y * sizes.z;
}

__global__ void locate(uint4* out) {
  static_assert(std::is_same<std::decay_t<decltype(threadIdx.x)>, unsigned>::value, "");
  uint3 thread = threadIdx;
  dim3 block = blockIdx, sizes(blockDim);
  auto copy = gridDim;
  thread.y += 10;
  out[FLAT(blockIdx, gridDim) * volume(blockDim) + FLAT(threadIdx, blockDim)] =
      make_uint4(thread.y, block.z, volume(sizes) * copy.z, (threadIdx.x - 1) >> 28);
}

int main() {
  LAYOUTS(char), LAYOUTS(ushort), LAYOUTS(int), LAYOUTS(float);
  layouts<long1, ulong2, longlong3, double2, double3, dim3>();
  printf("plain %d, signed %d\n", std::is_trivial<float4>::value, make_char2(-1, 0).x);

  uint4* out;
  cudaMallocManaged(&out, 8 * sizeof *out);
  const dim3 blockDim(2, 2);
  const uint3 gridDim = dim3(1, 1, 2);
  locate<<<gridDim, blockDim>>>(out);
  cudaDeviceSynchronize();
  for (int at = 0; at < 8; at++)
    printf("%u %u %u %u\n", out[at].x, out[at].y, out[at].z, out[at].w);
}
