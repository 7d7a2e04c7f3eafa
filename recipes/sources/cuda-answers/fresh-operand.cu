// On four Z100 cards, an exponential, logarithm or root was reported to read a stale operand in
// lanes 8 to 11 of each 16, if the instruction just before had written it.
#include <cmath>
#include <cstdio>

constexpr int lanes = 64, functions = 4;

__global__ void apply(const float* in, float* out) {
  const float x = in[threadIdx.x];
  out[threadIdx.x] = __expf(x * 0.25f);
  out[threadIdx.x + lanes] = __log2f(x + 3.0f);
  out[threadIdx.x + 2 * lanes] = rsqrtf(x * 5.0f);
  out[threadIdx.x + 3 * lanes] = sqrtf(x + 7.0f);
}

int main() {
  float in[lanes], out[functions][lanes], *device_in, *device_out;
  for (int lane = 0; lane < lanes; ++lane) in[lane] = 1 + lane * 0.125f;
  cudaMalloc(&device_in, sizeof in);
  cudaMalloc(&device_out, sizeof out);
  cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice);
  apply<<<1, lanes>>>(device_in, device_out);
  if (cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  int right = 0;
  for (int lane = 0; lane < lanes; ++lane) {
    const double x = in[lane];
    const double exact[] = {exp(x * 0.25), log2(x + 3), 1 / sqrt(x * 5), sqrt(x + 7)};
    for (int at = 0; at < functions; ++at) right += fabs(out[at][lane] / exact[at] - 1) < 1e-5;
  }
  printf("%d of %d values are right\n", right, functions * lanes);
}
