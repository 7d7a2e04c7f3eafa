#include <hip/hip_runtime.h>
#include <c10/util/Half.h>

__global__ void rotate(c10::Half* values) {
  c10::Half mine = __ldg(values + threadIdx.x);
  values[threadIdx.x] =
      __shfl_up(mine, 1) + __shfl_down(mine, 1) + __shfl_xor(mine, 1) + __shfl(mine, 0);
}
