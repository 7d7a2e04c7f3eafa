// A file of C that uses the runtime and the driver, with no GPU compiler. It exits with the line
// of the first check that fails.
#include <cuda.h>
#include <cuda_runtime.h>
#include <nvToolsExt.h>

#if defined(__CUDACC__) || defined(__HIP_PLATFORM_AMD__) || defined(HIP_VERSION)
#error "a host file sees neither compiler's macros"
#endif

#define CHECK(holds) \
  if (!(holds)) return __LINE__

int main(void) {
  struct cudaDeviceProp card;
  enum cudaMemcpyKind upward = cudaMemcpyHostToDevice;
  float4 sent = make_float4(1, 2, 3, 4), back = {0};
  void* memory;
  int lanes, version;

  nvtxMarkA("start");
  CHECK(cudaGetDeviceProperties(&card, 0) == cudaSuccess && card.warpSize == 32);
  CHECK(cuInit(0) == CUDA_SUCCESS);
  CHECK(cuDeviceGetAttribute(&lanes, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0) == CUDA_SUCCESS);
  CHECK(lanes == 32);
  CHECK(cudaRuntimeGetVersion(&version) == cudaSuccess && version == CUDA_VERSION);
  CHECK(cudaMalloc(&memory, sizeof sent) == cudaSuccess);
  CHECK(cudaMemcpy(memory, &sent, sizeof sent, upward) == cudaSuccess);
  CHECK(cuMemcpyDtoH(&back, (CUdeviceptr)memory, sizeof back) == CUDA_SUCCESS && back.w == 4);
  CHECK(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  CHECK(cudaFree(memory) == cudaSuccess);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  return 0;
}
