#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

__global__ void clamp(__half2* values, __half2 low, __half2 high) {
  *values = h2tanh(__hmin2(__hmax2(*values, low), high));
}
