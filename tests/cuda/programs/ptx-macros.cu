#include "case.h"
#include <cstdint>
#define OP3(name, type) #name "." #type " %0, %1, %2;"
#define STR2(x) #x
#define STR(x) STR2(x)
#define SHIFT 5
__device__ __forceinline__ uint32_t lane_id() {
  uint32_t id;
  asm volatile("mov.u32 %0, %laneid;" : "=r"(id));
  return id;
}
__device__ __forceinline__ uint32_t shared_address(const void* p) {
  uint32_t address;
  asm("{.reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide;}\n"
      : "=r"(address)
      : "l"(p));
  return address;
}
__device__ __forceinline__ float scan_step(float v, int d) {
  asm volatile(
      "{\n\t.reg .f32 r0;\n\t.reg .pred p;\n\t"
      "shfl.sync.up.b32 r0|p, %1, %2, 0, 0xffffffff;\n\t"
      "@p add.f32 r0, r0, %1;\n\t"
      "mov.f32 %0, r0;\n\t}"
      : "=f"(v)
      : "f"(v), "r"(d));
  return v;
}
__global__ void kernel(const unsigned* in, unsigned* out) {
  const uint32_t a = in[threadIdx.x], b = in[threadIdx.x + 128];
  uint32_t r, s;
  asm(OP3(mul.hi, u32) : "=r"(r) : "r"(a), "r"(b));
  asm("shr.u32 %0, %0, " STR(SHIFT) ";" : "+r"(r));
  OUT(0) = r + lane_id();
  asm("add.cc.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
  asm("addc.u32 %0, %1, 0;" : "=r"(s) : "r"(a));
  OUT(1) = r ^ s;
  float v = a & 255;
  for (int d = 1; d < 32; d *= 2) v = scan_step(v, d);
  OUT(2) = v;
  __shared__ uint4 room[128];
  uint4 w = make_uint4(0, 0, 0, 0);
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %5, 0; "
      "@p ld.global.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4+16]; }"
      : "+r"(w.x), "+r"(w.y), "+r"(w.z), "+r"(w.w)
      : "l"(in + threadIdx.x * 4), "r"(int(a & 1)));
  asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(room + threadIdx.x)),
               "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w)
               : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(r), "=r"(s)
               : "r"(shared_address(room + (threadIdx.x ^ 33))));
  OUT(3) = r, OUT(4) = s;
  uint64_t wide;
  asm("mov.b64 %0, {%1, %2};" : "=l"(wide) : "r"(a), "r"(b));
  asm("{ .reg .b32 lo, hi; .reg .b16 h<2>; mov.b64 {lo, hi}, %1; mov.b32 {h0, h1}, hi; "
      "mov.b32 %0, {h1, h0}; xor.b32 %0, %0, lo; }"
      : "=r"(r)
      : "l"(wide));
  OUT(5) = r;
  asm volatile("red.global.add.u32 [%0], %1;" ::"l"(out + (threadIdx.x & ~7) * 8 + 6), "r"(a));
  int q;
  asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(q) : "f"(int(a) * 1e-7f));
  asm("fma.rz.f32 %0, %0, 0f3F99999A, 0fBF800000;" : "+f"(v));
  OUT(7) = (q & 255) + __float_as_uint(v);
}
