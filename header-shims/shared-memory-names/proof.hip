#include <hip/hip_runtime.h>

size_t room(const hipDeviceProp_t& card, const void* kernel) {
  int most;
  cudaFuncAttributes attributes;
  if (hipDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0)) return 0;
  if (cudaFuncGetAttributes(&attributes, kernel)) return card.sharedMemPerMultiprocessor;
  return card.sharedMemPerBlockOptin - attributes.sharedSizeBytes;
}
