// Launches with too much shared memory, in the way that its argument names. The static part and
// the dynamic part each fit alone. tests/cli/shared_memory.rs has what it must print.
#include <cstdio>
#include <string>

template <int Words>
__global__ void fill(int* out) {
  __shared__ int fixed[Words];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[threadIdx.x] = 7;
  __syncthreads();
  *out = fixed[31 - threadIdx.x] + dynamic[31 - threadIdx.x];
}

constexpr auto MOST = cudaFuncAttributeMaxDynamicSharedMemorySize;
constexpr int ROOM = 32 * 1024, LARGE = 96 * 1024;
constexpr auto kernel = fill<8 * 1024>;

int main(int, char** words) {
  const std::string way = words[1];
  int *out, result = 0;
  cudaMalloc(&out, sizeof result);
  cudaMemset(out, 0, sizeof result);
  void* arguments[] = {&out};

  if (way == "limits") {
    cudaDeviceProp card;
    cudaFuncAttributes attributes;
    int chosen, in_unit, reserved;
    cudaGetDeviceProperties(&card, 0);
    cudaFuncGetAttributes(&attributes, kernel);
    cudaDeviceGetAttribute(&chosen, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaDeviceGetAttribute(&in_unit, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0);
    cudaDeviceGetAttribute(&reserved, cudaDevAttrReservedSharedMemoryPerBlock, 0);
    printf("%zu %zu %d %d %d %d ", card.sharedMemPerBlockOptin, card.sharedMemPerMultiprocessor,
           chosen, in_unit, reserved, attributes.maxDynamicSharedSizeBytes);
    if (chosen >= LARGE) {
      cudaFuncSetAttribute(fill<32>, MOST, LARGE);
      fill<32><<<1, 32, LARGE>>>(out);
    } else {
      kernel<<<1, 32, ROOM>>>(out);
    }
  } else if (way == "attribute") {
    printf("%d ", cudaFuncSetAttribute(kernel, MOST, ROOM + 1));
    printf("%d ", cudaFuncSetAttribute(kernel, MOST, ROOM));
  } else if (way == "last-error") {
    kernel<<<1, 32, ROOM>>>(out);
    kernel<<<1, 32, ROOM + 1>>>(out);
    kernel<<<1, 32, ROOM + 1>>>(out);
    printf("%d ", cudaDeviceSynchronize());
    printf("%d ", cudaPeekAtLastError());
    printf("%d ", cudaGetLastError());
    printf("%d ", cudaGetLastError());
  } else if (way == "returned") {
    printf("%d ", cudaLaunchCooperativeKernel((void*)kernel, 1, 32, arguments, ROOM + 1, 0));
    if (cudaLaunchKernel(kernel, 1, 32, arguments, ROOM + 1)) kernel<<<1, 32, ROOM>>>(out);
  } else if (way == "unread") {
    kernel<<<1, 32, ROOM + 1>>>(out);
  } else if (way == "discarded") {
#ifdef __NVCC__
    const cudaLaunchConfig_t launch = {1, 32, ROOM + 1};
    cudaLaunchKernelEx(&launch, kernel, out);
#endif
    cudaLaunchKernel(kernel, 1, 32, arguments, ROOM + 1);
  }
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d\n", result);
}
