// Launches with attributes, streams and callbacks, and what a program asks before it launches.
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <cstdio>

#define CHECK(call) \
  if (int status = (call)) printf("line %d: %d\n", __LINE__, status)

struct Step {
  int size;
};

template <class Value, int Threads>
__global__ void __launch_bounds__(Threads, 2)
    add(Value* sum, long long times, const __grid_constant__ Step step) {
  __shared__ Value parts[Threads];
  parts[threadIdx.x] = times * step.size;
  __syncthreads();
  atomicAdd(sum, parts[blockDim.x - 1 - threadIdx.x]);
}

void CUDART_CB report(cudaStream_t, cudaError_t status, void* sum) {
  printf("status %d, sum %d\n", status, *static_cast<int*>(sum));
}

void questions() {
  cudaDeviceProp card;
  cudaFuncAttributes kernel;
  int lanes, shared, major, blocks, threads, least, greatest;
  size_t bytes;
  CHECK(cudaGetDeviceProperties(&card, 0));
  CHECK(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0));
  CHECK(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  printf("lanes %d %d, capability %d.%d, threads %d, shared agrees %d\n", card.warpSize, lanes,
         major, card.minor, card.maxThreadsPerBlock, size_t(shared) == card.sharedMemPerBlockOptin);
  CHECK(cudaFuncGetAttributes(&kernel, add<int, 128>));
  CHECK(cudaFuncSetAttribute(add<int, 128>, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add<int, 128>));
  printf("at most %d threads, %zu bytes; best %d, whole %d\n", kernel.maxThreadsPerBlock,
         kernel.sharedSizeBytes, threads, blocks % card.multiProcessorCount == 0);
  CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 24));
  CHECK(cudaDeviceGetLimit(&bytes, cudaLimitPrintfFifoSize));
  printf("priorities %d %d, buffer %d\n", least, greatest < least, bytes >= 1 << 24);
  printf("one version %d\n",
         CUDA_VERSION == CUDART_VERSION &&
             CUDA_VERSION / 10 == __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__);
}

int main() {
  questions();
  int* sum;
  cudaStream_t stream;
  CHECK(cudaProfilerStart());
  nvtxRangePushA("launches");
  CHECK(cudaHostAlloc(&sum, sizeof *sum, cudaHostAllocMapped));
  CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1));
  *sum = 0;

  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t launch = {2, 3, 0, stream, &attribute, 1};
  CHECK(cudaLaunchKernelEx(&launch, add<int, 128>, sum, 10, Step{7}));
  CHECK(cudaStreamAddCallback(stream, report, sum, 0));

  long long times = 1000;
  Step step{2};
  void* arguments[] = {&sum, &times, &step};
  CHECK(cudaLaunchCooperativeKernel((void*)add<int, 64>, dim3(1), dim3(4), arguments, 0, stream));
  CHECK(cudaStreamAddCallback(stream, report, sum, 0));
  CHECK(cudaStreamSynchronize(stream));
  nvtxRangePop();
  CHECK(cudaProfilerStop());
}
