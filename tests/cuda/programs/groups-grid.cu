#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>
namespace cg = cooperative_groups;
__constant__ int factor;
__device__ unsigned finished;
__global__ void __launch_bounds__(96) rotate(int* values, int* copy, int rounds) {
  cg::grid_group grid = cg::this_grid();
  extern __shared__ int room[];
  for (int round = 0; round < rounds; ++round) {
    room[threadIdx.x] = values[(grid.thread_rank() + 101) % grid.size()] * factor;
    copy[grid.thread_rank()] = room[threadIdx.x] + threadIdx.x / warpSize;
    grid.sync();
    values[grid.thread_rank()] = copy[grid.size() - 1 - grid.thread_rank()];
    cg::sync(grid);
  }
  atomicAdd(&finished, 1);
}
int main() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  int width, can, per_unit, *values, *copy, rounds = 3, three = 3;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  cudaDeviceGetAttribute(&can, cudaDevAttrCooperativeLaunch, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, rotate, 96, 384);
  printf("%d %d %d %d\n", properties.warpSize, width, can, per_unit > 0);
  const int threads = 3 * properties.warpSize;
  cudaMallocManaged(&values, 4 * threads * sizeof(int));
  cudaMalloc(&copy, 4 * threads * sizeof(int));
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  for (int i = 0; i < 4 * threads; ++i) values[i] = i;
  void* arguments[] = {&values, &copy, &rounds};
  cudaError_t status = cudaLaunchCooperativeKernel((void*)rotate, dim3(4), dim3(threads), arguments,
                                                   threads * sizeof(int));
  cudaDeviceSynchronize();
  unsigned count;
  cudaMemcpyFromSymbol(&count, finished, sizeof count);
  printf("%d %u\n", status == cudaSuccess, count);
  for (int i = 0; i < 4 * threads; i += 7) printf("%d\n", values[i]);
}
