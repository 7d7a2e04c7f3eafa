// CUB's block algorithms in a block of 32 threads, with the warp-transposing load and store.
#include <cstdio>
#include <cuda_runtime.h>
#include <cub/cub.cuh>
__global__ void scan(const int* in, int* out) {
  using Load = cub::BlockLoad<int, 32, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<int, 32, 4, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 32, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ union {
    Load::TempStorage l;
    Store::TempStorage s;
    Scan::TempStorage c;
  } t;
  int v[4];
  Load(t.l).Load(in, v);
  __syncthreads();
  Scan(t.c).InclusiveSum(v, v);
  __syncthreads();
  Store(t.s).Store(out, v);
}
int main() {
  int h[128], *a, *b, bad = 0;
  for (int i = 0; i < 128; i++) h[i] = i;
  cudaMalloc(&a, 512);
  cudaMalloc(&b, 512);
  cudaMemcpy(a, h, 512, cudaMemcpyHostToDevice);
  scan<<<1, 32>>>(a, b);
  cudaMemcpy(h, b, 512, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 128; i++) bad += h[i] != i * (i + 1) / 2;
  printf("%d wrong (right: 0)\n", bad);
}
