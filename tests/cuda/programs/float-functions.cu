#include "case.h"
#include <math_constants.h>
#include <cfloat>
#include <cstdint>
__global__ void kernel(const unsigned* in, unsigned* out) {
  const unsigned a = in[threadIdx.x], b = in[threadIdx.x + 128];
  const float x = int(a) * 0x1p-20f, y = int(b) * 0x1p-25f;
  OUT(0) = __float2int_rd(x) + __float2uint_rn(y) + __float_as_int(__saturatef(y)) + lrintf(x) +
           (int)(x * 1e9f) + (unsigned)y;
  OUT(1) = __float_as_uint(fminf(x, CUDART_NAN_F)) ^ __float_as_uint(fmaf(x, y, 0.1f)) ^
           __float_as_uint(x / y) ^ __float_as_uint(sqrtf(fabsf(x)));
  OUT(2) = __double2hiint(__dmul_ru(x, 0.1)) ^ __double2loint(__hiloint2double(a >> 2, b) + 1.0);
  OUT(3) = __umulhi(a, b) + __mul24(a, b) + __brev(a) + __clz(a >> (b & 31)) +
           __umul64hi(a * 0x10001ull << 12, b * 0x333333ull);
  OUT(4) = __funnelshift_rc(a, b, a & 63) ^ __vabsdiffu4(a, b) ^ __vmaxs2(a, b) ^ __vsadu4(a, b) ^
           __vavgu4(a, b) ^ __clzll(0) ^ __ffsll(1ull << (a & 63));
  OUT(5) = __ldg(in + threadIdx.x) + __ldcs(reinterpret_cast<const uint2*>(in) + threadIdx.x).y +
           __ldcg(reinterpret_cast<const int4*>(in) + threadIdx.x).w +
           __ldg(reinterpret_cast<const float4*>(in) + 3).x * 0;
  __stcs(&OUT(6), abs(int(a)) + min(a, b) + max(int(a), 0) + (a << (b & 63) % 32) +
                      __float_as_uint(copysignf(truncf(x), y)) + signbit(x) + isnan(x));
  __shared__ unsigned long long wide;
  __shared__ unsigned wraps;
  if (threadIdx.x == 0) wide = 0, wraps = 0;
  __syncthreads();
  atomicMax_block(&wide, (unsigned long long)a * b);
  atomicInc(&wraps, 9);
  __threadfence_block();
  __syncthreads();
  OUT(7) = (wide >> 20) + wraps;
}
