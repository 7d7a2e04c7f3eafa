// Fails with the CUDA facade on the include path.
#include <hip/hip_runtime.h>
#include <thrust/complex.h>

__global__ void square(thrust::complex<float>* values) {
  values[threadIdx.x] *= values[threadIdx.x];
}
