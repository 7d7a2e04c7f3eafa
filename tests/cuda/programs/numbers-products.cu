// A product that becomes a half is rounded twice, and keeps the sign of a zero.
// Functions that end in _rn are never fused.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "case.h"

__global__ void kernel(const unsigned* in, unsigned* out) {
  const unsigned a = in[threadIdx.x], b = in[threadIdx.x + 128];
  const float x = int(a % 3) - 1, y = int(b) * 0x1p-28f;
  OUT(0) = __half_as_ushort(__float2half(x * y));
  OUT(1) = __half_as_ushort(__floats2half2_rn(y, x * y).y);
  const half2 p = __floats2half2_rn(y, int(a) * 0x1p-29f), q = __lowhigh2highlow(p);
  const half2 results[] = {__hadd2_rn(__hmul2_rn(p, q), p), __hfma2(p, q, p),
                           __hsub2_rn(p, __hmul2_rn(q, q)), __hmin2(p, __hneg2(q))};
  for (int at = 0; at < 4; ++at)
    OUT(2 + at) = __half_as_ushort(results[at].x) | unsigned(__half_as_ushort(results[at].y)) << 16;
  const nv_bfloat16 r = y, s = __high2float(p);
  OUT(6) = __bfloat16_as_ushort(__hadd_rn(__hmul_rn(r, s), r));
  OUT(7) = __bfloat16_as_ushort(__hfma(r, s, r));
}
