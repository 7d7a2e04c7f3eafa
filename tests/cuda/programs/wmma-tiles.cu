#include "case.h"
#include <mma.h>
#include <cuda_fp16.h>
using namespace nvcuda;
__global__ void kernel(const unsigned* in, unsigned* out) {
  __shared__ __align__(32) half a[32][24], b[32][24];
  __shared__ __align__(32) float c[32][32];
  __shared__ __align__(32) signed char i8[512];
  __shared__ __align__(32) int sums[4][256];
  for (int i = threadIdx.x; i < 512; i += 128)
    a[i / 16][i % 16] = int(in[i] % 9) - 4,
                  b[i / 16][i % 16] = __float2half(in[i + 512] % 5 * 0.5f), i8[i] = in[i];
  __syncthreads();
  const int warp = threadIdx.x / warpSize;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 1.0f);
  wmma::load_matrix_sync(left, &a[warp / 2 * 16][0], 24);
  wmma::load_matrix_sync(right, &b[warp % 2 * 16][0], 24);
  wmma::mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] = fmaxf(sum.x[i] * 2, -8);
  wmma::store_matrix_sync(&c[warp / 2 * 16][warp % 2 * 16], sum, 32, wmma::mem_row_major);
  wmma::fragment<wmma::matrix_a, 32, 8, 16, signed char, wmma::col_major> il;
  wmma::fragment<wmma::matrix_b, 32, 8, 16, signed char, wmma::row_major> ir;
  wmma::fragment<wmma::accumulator, 32, 8, 16, int> is;
  wmma::fill_fragment(is, 0);
  wmma::load_matrix_sync(il, i8, 32);
  wmma::load_matrix_sync(ir, i8 + warp * 64, 16);
  if (warp & 1) wmma::mma_sync(is, il, ir, is);
  wmma::store_matrix_sync(sums[warp], is, 32, wmma::mem_col_major);
  __syncthreads();
  for (int i = 0; i < 8; ++i)
    OUT(i) = __float_as_uint((&c[0][0])[threadIdx.x * 8 + i]) ^ (&sums[0][0])[threadIdx.x * 8 + i];
}
