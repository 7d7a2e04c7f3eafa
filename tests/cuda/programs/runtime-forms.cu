// The forms of runtime calls that only CUDA's C++ has.
#include <cuda_runtime.h>
#include <cstdio>

__device__ int offsets[2];

template <int Factor>
__global__ void scale(int* values) {
  values[threadIdx.x] = threadIdx.x * Factor + offsets[threadIdx.x % 2];
}

int main() {
  int failures = 0, *pitched, *mapped, *on_device, given[] = {100, 200}, read[2];
  size_t pitch;
  cudaEvent_t event;
  cudaStream_t stream;
  cudaFuncAttributes attributes;
  failures += cudaEventCreate(&event, cudaEventDisableTiming) != cudaSuccess;
  failures += cudaStreamCreate(&stream) != cudaSuccess;
  failures += cudaMallocPitch(&pitched, &pitch, 16, 2) != cudaSuccess;
  failures += cudaHostAlloc(&mapped, 16, cudaHostAllocMapped) != cudaSuccess;
  failures += cudaHostGetDevicePointer(&on_device, mapped, 0) != cudaSuccess;
  failures += cudaFuncGetAttributes(&attributes, scale<3>) != cudaSuccess;
  failures += cudaFuncSetCacheConfig(scale<3>, cudaFuncCachePreferL1) != cudaSuccess;
  failures += cudaMemcpyToSymbolAsync(offsets, given, sizeof given) != cudaSuccess;
  failures += cudaEventRecord(event) != cudaSuccess;
  failures += cudaStreamWaitEvent(stream, event) != cudaSuccess;
  void* arguments[] = {&on_device};
  failures += cudaLaunchKernel(scale<3>, 1, 4, arguments) != cudaSuccess;
  failures += cudaMemcpyFromSymbolAsync(read, offsets, sizeof read) != cudaSuccess;
  failures += cudaDeviceSynchronize() != cudaSuccess;
  std::printf("%d %d %d %d\n", failures, mapped[2], mapped[3], read[1]);
}
