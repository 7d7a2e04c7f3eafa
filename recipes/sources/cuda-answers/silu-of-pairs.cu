// On a Z100, a SiLU on pairs of halves was reported to give NaNs that varied from run to run.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>

constexpr int lanes = 64, runs = 16;

__global__ void silu(const float2* in, float2* out) {
  const __half2 x = __float22half2_rn(in[threadIdx.x]), one = __float2half2_rn(1);
  out[threadIdx.x] = __half22float2(__h2div(x, __hadd2(one, h2exp(__hneg2(x)))));
}

int main() {
  float in[2 * lanes], out[2 * lanes];
  float2 *device_in, *device_out;
  for (int at = 0; at < 2 * lanes; ++at) in[at] = (at - lanes) / 16.0f;
  cudaMalloc(&device_in, sizeof in);
  cudaMalloc(&device_out, sizeof out);
  cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice);
  int right = 0;
  for (int run = 0; run < runs; ++run) {
    silu<<<1, lanes>>>(device_in, device_out);
    if (cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    for (int at = 0; at < 2 * lanes; ++at)
      right += fabs(out[at] - in[at] / (1 + exp(-double(in[at])))) < 0.01;
  }
  printf("%d of %d values are right\n", right, runs * 2 * lanes);
}
