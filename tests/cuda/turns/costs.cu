// Kernels that may need turns, whose instructions are counted.

extern "C" __global__ void row_of_a_warp(const float* in, float* out, int rows) {
  for (int first = 0; first < rows; first += blockDim.y) {
    const int row = first + threadIdx.y;
    if (row >= rows) continue;
    float sum = in[row * 32 + threadIdx.x];
    for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x == 0) out[row] = sum;
  }
}

__device__ void sum_tiles(const float* in, float* out, int count) {
  __shared__ float tile[256];
  float sum = 0;
  for (int at = threadIdx.x; at < count; at += 256) {
    tile[threadIdx.x] = in[at];
    __syncthreads();
    sum += tile[threadIdx.x ^ 64];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

extern "C" __global__ void barriers_together(const float* in, float* out, int count) {
  sum_tiles(in, out, count);
}

extern "C" __global__ void barriers_apart(const float* in, float* out, int count) {
  if (threadIdx.x % 64 < 63) sum_tiles(in, out, count);
}

// Two lanes pass a turn to each other, so each pass is a pause.
extern "C" __global__ void passes(int count) {
  __shared__ volatile int turn;
  turn = 0;
  __syncthreads();
  for (int own = threadIdx.x; own < count; own += 2) {
    while (turn != own) continue;
    turn = own + 1;
  }
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 4096 * sizeof *in), cudaMalloc(&out, 256 * sizeof *out);
  cudaMemset(in, 0, 4096 * sizeof *in);
  row_of_a_warp<<<1, dim3(32, 4)>>>(in, out, 64);
  barriers_together<<<1, 256>>>(in, out, 4096);
  barriers_apart<<<1, 256>>>(in, out, 4096);
#ifndef DCUFORGE_TRUST_SYNC
  passes<<<1, 2>>>(1000);
#endif
  return cudaDeviceSynchronize();
}
