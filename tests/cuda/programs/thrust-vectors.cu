// Thrust on a stream, with the program's own functors and CUDA's vector types.
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <cstdio>

struct Point {
  __host__ __device__ float2 operator()(int at) const { return make_float2(at * 53 % 301, at % 7); }
};
struct ByX {
  __host__ __device__ bool operator()(float2 a, float2 b) const { return a.x < b.x; }
};
__host__ __device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
struct Add {
  __host__ __device__ float2 operator()(float2 a, float2 b) const { return a + b; }
};
struct Norm {
  __host__ __device__ double operator()(float2 a) const {
    return thrust::norm(thrust::complex<double>(a.x, a.y));
  }
};

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  const auto policy = thrust::cuda::par.on(stream);
  thrust::device_vector<float2> points(300);
  const thrust::counting_iterator<int> first(0);
  thrust::transform(policy, first, first + 300, points.begin(), Point());
  thrust::sort(policy, points.begin(), points.end(), ByX());
  const double norms = thrust::transform_reduce(policy, points.begin(), points.end(), Norm(), 0.0,
                                                cuda::std::plus<double>());
  thrust::inclusive_scan(thrust::cuda::par, points.begin(), points.end(), points.begin(), Add());
  const thrust::host_vector<float2> sums = points;
  for (int at = 0; at < 300; at += 59) std::printf("%g %g\n", sums[at].x, sums[at].y);
  std::printf("%.0f\n", norms);
}
