// What a program asks of HIP's runtime and of the code that a compiler makes.
// Each line that it prints is known.
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>

#include <cmath>

__device__ int counter = 5;
__constant__ int factors[2];

__global__ void count() { atomicAdd(&counter, factors[threadIdx.x % 2]); }

__global__ void reverse(int* x) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void on_the_stack(int* x) {
  volatile short values[40];
  for (int i = 0; i < 40; i++) values[i] = fibonacci(i % 12);
  x[threadIdx.x] = values[threadIdx.x % 40];
}

__global__ void whole_grid(int* x) {
  x[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0)
    for (unsigned block = 1; block < gridDim.x; block++) x[0] += x[block];
}

__global__ void say(const char* word, double x) {
  if (threadIdx.x == 65)
    printf("%s %5.3f %lld%% %#x %.6f %.6f\n", word, x / 3, -1ll << 40, +threadIdx.x, sin(x),
           logf(x));
}

#define MUST(call) \
  if (hipError_t error = call) return printf("line %d: %s\n", __LINE__, hipGetErrorName(error))

int main() {
  int *x, total, given[] = {1, 10};
  char* word;
  hipStream_t stream;
  hipEvent_t start, stop;
  float milliseconds = -1;
  MUST(hipMallocManaged(&x, 256 * sizeof(int)));
  MUST(hipHostMalloc(&word, 8));
  MUST(hipStreamCreate(&stream));
  MUST(hipEventCreate(&start));
  MUST(hipEventCreate(&stop));
  MUST(hipMemcpyToSymbol(factors, given, sizeof given));
  MUST(hipEventRecord(start, stream));
  count<<<dim3(30, 20, 5), 100, 0, stream>>>();
  MUST(hipEventRecord(stop, stream));
  MUST(hipEventSynchronize(stop));
  MUST(hipEventElapsedTime(&milliseconds, start, stop));
  MUST(hipMemcpyFromSymbol(&total, counter, sizeof total));
  printf("globals %d %d\n", total, milliseconds > 0);
  reverse<<<1, 200, 200 * sizeof(int)>>>(x);
  MUST(hipDeviceSynchronize());
  printf("dynamic LDS %d %d\n", x[0], x[199]);
  on_the_stack<<<1, 64>>>(x);
  MUST(hipDeviceSynchronize());
  printf("calls %d %d\n", x[11], x[62]);
  void* arguments[] = {&x};
  MUST(hipLaunchCooperativeKernel(whole_grid, 20, 128, arguments, 0, stream));
  MUST(hipStreamSynchronize(stream));
  printf("cooperative %d\n", x[0]);
  say<<<1, 128>>>(strcpy(word, "printf"), 2);
  MUST(hipDeviceSynchronize());
  count<<<1, 2000>>>();
  printf("%s\n", hipGetErrorName(hipGetLastError()));
}
