#include "case.h"
#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cstdint>
template <int table>
__device__ inline uint32_t lop3(uint32_t a, uint32_t b, uint32_t c) {
  uint32_t d;
  asm volatile("lop3.b32 %0, %1, %2, %3, %4;\n" : "=r"(d) : "r"(a), "r"(b), "r"(c), "n"(table));
  return d;
}
#define BITS(x) (*reinterpret_cast<uint32_t*>(&(x)))
__global__ void kernel(const unsigned* in, unsigned* out) {
  const uint32_t q = in[threadIdx.x];
  // clang-format off: it takes the angle brackets for comparisons.
  uint32_t h[2] = {lop3<(0xf0 & 0xcc) | 0xaa>(q, 0x000f000f, 0x64006400),
                   lop3<0xea>(q, 0x00f000f0, 0x64006400)};
  // clang-format on
  static constexpr uint32_t TOP = 0x64006400, SIXTEENTH = 0x2c002c00, MINUS_64 = 0xd400d400;
  asm volatile("sub.f16x2 %0, %1, %2;\n" : "=r"(h[0]) : "r"(h[0]), "r"(TOP));
  asm volatile("fma.rn.f16x2 %0, %1, %2, %3;\n"
               : "=r"(h[1])
               : "r"(h[1]), "r"(SIXTEENTH), "r"(MINUS_64));
  half2 a = *reinterpret_cast<half2*>(h), b = reinterpret_cast<half2*>(h)[1];
  half2 c = __hfma2(a, b, __half2half2(__int2half_rn(3))) + a * b;
  OUT(0) = BITS(c);
  OUT(1) = __half2int_rn(c.x) + int(float(c.y));
  half2 moved = __shfl_xor_sync(0xffffffff, c, 5);
  OUT(2) = BITS(moved);
  __nv_bfloat162 p = __float22bfloat162_rn(__half22float2(c));
  p = __hmul2(p, __nv_bfloat162{__float2bfloat16(0.3f), __float2bfloat16(-1.7f)});
  OUT(3) = BITS(p);
  unsigned short narrow;
  asm("{ .reg .f16 t; cvt.rn.f16.f32 t, %1; mov.b16 %0, t; }" : "=h"(narrow) : "f"(q * 1e-7f));
  OUT(4) = narrow;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(OUT(5)) : "f"(q * 0.37f), "f"(-1.0f / (q | 1)));
  __shared__ __half total;
  __shared__ __nv_bfloat16 other;
  if (threadIdx.x == 0) total = 0, other = 0.0f;
  __syncthreads();
  atomicAdd(&total, __half(float(q & 7)));
  atomicAdd(&other, __nv_bfloat16(float(q & 1)));
  __syncthreads();
  OUT(6) = __half_as_ushort(total) << 16 | __bfloat16_as_ushort(other);
  half x = a.x > b.x ? a.x : -b.x;
  x *= CUDART_ONE_FP16;
  OUT(7) = static_cast<__half_raw>(x).x + __half_as_ushort(__hmin(x, CUDART_MAX_NORMAL_FP16)) +
           __bfloat16_as_ushort(CUDART_INF_BF16);
}
