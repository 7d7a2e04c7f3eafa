// CUDA's intrinsics for integers and floats.
#include "probe.h"

PROBE(integer_functions) {
  const int i = a, j = b, k = c;
  const long long li = la, lj = lb;
  SEE(__popc(a) - 40), SEE(__popcll(la) - 70), SEE(__ffs(i) - 1), SEE(__ffs(a) - 1),
      SEE(__ffs(u16(a)) - 1);
  SEE(__ffsll(li) - 1), SEE(__ffsll(la) - 1), SEE(__ffsll(uint64_t(la)) - 1);
  SEE(__nv_bswap16(a)), SEE(__nv_bswap32(a)), SEE(__nv_bswap64(la));
  SEE(__clz(i)), SEE(__clzll(li)), SEE(__brev(a)), SEE(__brevll(la));
  SEE(__byte_perm(a, b, c)), SEE(__fns(a, b & 31, k % 34)), SEE(__fns(a, b & 31, int(c % 5) - 2));
  SEE(__funnelshift_l(a, c, b)), SEE(__funnelshift_lc(a, c, b)), SEE(__funnelshift_r(a, c, b)),
      SEE(__funnelshift_rc(a, c, b));
  SEE(__hadd(i, j)), SEE(__rhadd(i, j)), SEE(__uhadd(a, b)), SEE(__urhadd(a, b)),
      SEE(__sad(i, j, c)), SEE(__usad(a, b, c));
  SEE(__mul24(i, j)), SEE(__umul24(a, b)), SEE(__mulhi(i, j)), SEE(__umulhi(a, b)),
      SEE(__mul64hi(li, lj)), SEE(__umul64hi(la, lb));
  SEE(__dp4a(i, j, k)), SEE(__dp4a(a, b, c)), SEE(__dp2a_lo(i, j, k)), SEE(__dp2a_lo(a, b, c));
  SEE(__dp2a_hi(i, j, k)), SEE(__dp2a_hi(a, b, c));
  const char4 bytes = make_char4(a, a >> 8, b, b >> 24);
  const uchar4 unsigned_bytes = make_uchar4(a, a >> 8, b, b >> 24);
  SEE(__dp4a(bytes, bytes, k)), SEE(__dp2a_lo(make_short2(a, b), bytes, k)),
      SEE(__dp2a_hi(make_short2(a, b), bytes, k));
  SEE(__dp4a(unsigned_bytes, unsigned_bytes, c)),
      SEE(__dp2a_lo(make_ushort2(a, b), unsigned_bytes, c));
  SEE(__dp2a_hi(make_ushort2(a, b), unsigned_bytes, c));
  SEE(min(a, j)), SEE(max(i, b)), SEE(min(li, lb)), SEE(max(la, lj)), SEE(min(li, lj)),
      SEE(max(a, b)), SEE(min(threadIdx.x, a));
  SEE(min(x, dy)), SEE(max(dx, y)), SEE(min(x, y)), SEE(max(dx, dy));
  SEE(umin(a, b)), SEE(umax(a, b)), SEE(llmin(li, lj)), SEE(llmax(li, lj)), SEE(ullmin(la, lb)),
      SEE(ullmax(la, lb));
}

#define BOTH_SIZES(name) SEE(__v##name##2(a, b)), SEE(__v##name##4(a, b))
#define BOTH_SIGNS(name) BOTH_SIZES(name##s), BOTH_SIZES(name##u)
#define OF_ONE(name) SEE(__v##name##2(a)), SEE(__v##name##4(a))
#define OF_THREE(name)                                                            \
  SEE(name##_s32(a, b, c)), SEE(name##_u32(a, b, c)), SEE(name##_s16x2(a, b, c)), \
      SEE(name##_u16x2(a, b, c)), SEE(name##_s32_relu(a, b, c)), SEE(name##_s16x2_relu(a, b, c))

PROBE(simd_functions) {
  OF_ONE(abs), OF_ONE(absss), OF_ONE(neg), OF_ONE(negss);
  BOTH_SIZES(add), BOTH_SIZES(addss), BOTH_SIZES(addus), BOTH_SIZES(sub), BOTH_SIZES(subss),
      BOTH_SIZES(subus), BOTH_SIZES(haddu);
  BOTH_SIGNS(absdiff), BOTH_SIGNS(avg), BOTH_SIGNS(max), BOTH_SIGNS(min), BOTH_SIGNS(sad);
  BOTH_SIZES(cmpeq), BOTH_SIZES(cmpne), BOTH_SIGNS(cmpge), BOTH_SIGNS(cmpgt), BOTH_SIGNS(cmple),
      BOTH_SIGNS(cmplt);
  BOTH_SIZES(seteq), BOTH_SIZES(setne), BOTH_SIGNS(setge), BOTH_SIGNS(setgt), BOTH_SIGNS(setle),
      BOTH_SIGNS(setlt);
  OF_THREE(__vimax3), OF_THREE(__vimin3), OF_THREE(__viaddmax), OF_THREE(__viaddmin);
  SEE(__vimax_s32_relu(a, b)), SEE(__vimin_s32_relu(a, b)), SEE(__vimax_s16x2_relu(a, b)),
      SEE(__vimin_s16x2_relu(a, b));
  bool is_first, is_low;
  SEE(__vibmax_s16x2(a, b, &is_first, &is_low)), SEE(__vibmin_s16x2(a, b, &is_first, &is_low));
  SEE(__vibmax_u16x2(a, b, &is_first, &is_low)), SEE(__vibmin_u16x2(a, b, &is_first, &is_low));
  // Where the orders are read too, nvcc 13.0 gives values that its own reference rules out.
  __vibmax_s16x2(a, c, &is_first, &is_low), SEE(is_first * 2 + is_low);
  __vibmin_u16x2(a, c, &is_first, &is_low), SEE(is_first * 2 + is_low);
  SEE(__vibmax_s32(a, b, &is_first)), SEE(is_first), SEE(__vibmin_s32(a, b, &is_first)),
      SEE(is_first);
  SEE(__vibmax_u32(a, b, &is_first)), SEE(is_first), SEE(__vibmin_u32(a, b, &is_first)),
      SEE(is_first);
}

#define IN_MODES(name, ...)                                                              \
  SEE(name##_rn(__VA_ARGS__)), SEE(name##_rz(__VA_ARGS__)), SEE(name##_rd(__VA_ARGS__)), \
      SEE(name##_ru(__VA_ARGS__))

PROBE(float_functions) {
  IN_MODES(__fadd, x, y), IN_MODES(__fsub, x, y), IN_MODES(__fmul, x, y), IN_MODES(__fdiv, x, y),
      IN_MODES(__frcp, x), IN_MODES(__fsqrt, x);
  IN_MODES(__fmaf, x, y, z), IN_MODES(__fmaf_ieee, x, y, z), SEE(__frsqrt_rn(x)),
      SEE(__saturatef(x));
  SEE(__fadd_rn(__fmul_rn(x, y), z)), SEE(__fmul_rn(x, y) + z),
      SEE(__dadd_rn(__dmul_rn(dx, dy), dz));
  SEE(sqrtf(x)), SEE(x / y), SEE(sqrt(dx)), SEE(dx / dy), SEE(rintf(x)), SEE(roundf(x)),
      SEE(fmodf(x, y)), SEE(fdimf(x, y));
  NEAR(5e-4f, __tanhf(mild)), NEAR(1e-6f, __expf(mild)), NEAR(1e-6f, __logf(mild)),
      NEAR(1e-6f, __sinf(mild));
  NEAR(1e-6f, __fdividef(1.0f, mild)), NEAR(1e-6f, rsqrtf(mild));
}

PROBE(double_functions) {
  IN_MODES(__dadd, dx, dy), IN_MODES(__dsub, dx, dy), IN_MODES(__dmul, dx, dy),
      IN_MODES(__ddiv, dx, dy), IN_MODES(__drcp, dx), IN_MODES(__dsqrt, dx);
  IN_MODES(__fma, dx, dy, dz), IN_MODES(__fma, dx, dy, -__dmul_rn(dx, dy));
}

PROBE(conversions) {
  IN_MODES(__float2int, x), IN_MODES(__float2uint, x), IN_MODES(__float2ll, x),
      IN_MODES(__float2ull, x);
  IN_MODES(__double2int, dx), IN_MODES(__double2uint, dx), IN_MODES(__double2ll, dx),
      IN_MODES(__double2ull, dx), IN_MODES(__double2float, dx);
  IN_MODES(__int2float, a), IN_MODES(__uint2float, a), IN_MODES(__ll2float, la),
      IN_MODES(__ull2float, la);
  IN_MODES(__ll2double, la), IN_MODES(__ull2double, la);
}
