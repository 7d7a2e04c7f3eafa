// A file of C++11 that uses the runtime, with no GPU compiler. It exits with the line of the first
// check that fails.
extern "C" {
#include <cuda_runtime.h>
}
#include <device_launch_parameters.h>
#include <memory>
#include <nvtx3/nvtx3.hpp>
#include <string>

#define CHECK(holds) \
  if (!(holds)) return __LINE__

struct __align__(32) Particle {
  float3 place;
  __host__ __device__ __forceinline__ float height() const { return place.z; }
};
static_assert(alignof(Particle) == 32 && alignof(float4) == 16 && sizeof(uchar3) == 3, "layout");
static_assert(dim3(4, 2).z == 1, "a size that is left out is 1");

int main() {
  nvtx3::scoped_range range{"main"};
  Particle* particles;
  CHECK(cudaMallocManaged(&particles, sizeof *particles) == cudaSuccess);
  std::unique_ptr<void, decltype(&cudaFree)> owner(particles, cudaFree);
  particles->place = {1, 2, 3};
  CHECK(particles->height() == 3);

  cudaEvent_t event;
  CHECK(cudaEventCreate(&event, cudaEventDisableTiming) == cudaSuccess);
  CHECK(cudaEventRecord(event) == cudaSuccess);
  CHECK(cudaStreamWaitEvent(cudaStreamPerThread, event) == cudaSuccess);
  CHECK(cudaCreateChannelDesc<short2>().y == 16);
  CHECK(std::string(cudaGetErrorName(cudaErrorMemoryAllocation)) == "cudaErrorMemoryAllocation");
}
