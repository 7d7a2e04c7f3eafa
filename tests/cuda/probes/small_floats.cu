// CUDA's functions for halves and for bfloat16.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "probe.h"

__device__ u64 recorded(__half value) { return as_half(__half_as_ushort(value)); }
__device__ u64 recorded(__half2 pair) { return recorded(pair.x) | recorded(pair.y) << 16; }
__device__ u64 recorded(__nv_bfloat16 value) { return as_bfloat(__bfloat16_as_ushort(value)); }
__device__ u64 recorded(nv_bfloat162 pair) { return recorded(pair.x) | recorded(pair.y) << 16; }

// The name is given whole, since the layer renames those of bfloat16.
#define IN_MODES(name, value) \
  SEE(name##_rn(value)), SEE(name##_rz(value)), SEE(name##_rd(value)), SEE(name##_ru(value))

// p, q and r are single values, and pp, qq and rr are pairs.
#define OF_ONE(name) SEE(h##name(p)), SEE(h2##name(pp))
#define OF_TWO(name, suffix) SEE(name##suffix(p, q)), SEE(name##2##suffix(pp, qq))
#define BASIC(name) OF_TWO(name, ), OF_TWO(name, _rn), OF_TWO(name, _sat)
#define FUSED(suffix) SEE(__hfma##suffix(p, q, r)), SEE(__hfma2##suffix(pp, qq, rr))
#define COMPARISON(name)                                                       \
  SEE(__h##name(p, q)), SEE(__h##name##2(pp, qq)), SEE(__hb##name##2(pp, qq)), \
      SEE(__h##name##2_mask(pp, qq))
#define OPERATOR(sign) SEE(p sign q), SEE(pp sign qq)
#define ARITHMETIC                                                                                \
  BASIC(__hadd), BASIC(__hsub), BASIC(__hmul), SEE(__hdiv(p, q)), SEE(__h2div(pp, qq));           \
  FUSED(), FUSED(_sat), FUSED(_relu), SEE(__hcmadd(pp, qq, rr));                                  \
  OF_TWO(__hmax, ), OF_TWO(__hmin, ), OF_TWO(__hmax, _nan), OF_TWO(__hmin, _nan);                 \
  SEE(__habs(p)), SEE(__habs2(pp)), SEE(__hneg(p)), SEE(__hneg2(pp)), SEE(__hisinf(p)),           \
      SEE(__hisnan(p)), SEE(__hisnan2(pp));                                                       \
  OF_ONE(ceil), OF_ONE(floor), OF_ONE(rint), OF_ONE(trunc), OF_ONE(sqrt), OF_ONE(rcp);            \
  COMPARISON(eq), COMPARISON(ne), COMPARISON(lt), COMPARISON(le), COMPARISON(gt), COMPARISON(ge); \
  COMPARISON(equ), COMPARISON(neu), COMPARISON(ltu), COMPARISON(leu), COMPARISON(gtu),            \
      COMPARISON(geu);                                                                            \
  OPERATOR(+), OPERATOR(-), OPERATOR(*), OPERATOR(/), SEE(-p), SEE(-pp);                          \
  OPERATOR(==), OPERATOR(!=), OPERATOR(<), OPERATOR(<=), OPERATOR(>), OPERATOR(>=);               \
  auto one = p;                                                                                   \
  auto two = pp;                                                                                  \
  SEE(one += q), SEE(two -= qq), SEE(++one), SEE(two--), SEE(two);                                \
  auto* const place = reinterpret_cast<decltype(two)*>(own_words());                              \
  *place = pp;                                                                                    \
  SEE(atomicAdd(&place->y, r)), SEE(atomicAdd(place, qq)), SEE(*place)
#define BOTH_NEAR(tolerance, name) \
  NEAR(tolerance, h##name(gentle)), NEAR(tolerance, h2##name(decltype(pp)(p, gentle)).y)
#define APPROXIMATE(tolerance)                                                        \
  BOTH_NEAR(tolerance, rsqrt), BOTH_NEAR(tolerance, exp), BOTH_NEAR(tolerance, exp2), \
      BOTH_NEAR(tolerance, exp10);                                                    \
  BOTH_NEAR(tolerance, log), BOTH_NEAR(tolerance, log2), BOTH_NEAR(tolerance, log10), \
      BOTH_NEAR(tolerance, sin);                                                      \
  BOTH_NEAR(tolerance, cos), BOTH_NEAR(tolerance, tanh), BOTH_NEAR(tolerance, tanh_approx)

PROBE(half_conversions) {
  const __half p = __ushort_as_half(ha), q = __short_as_half(hb);
  const half2 pp = __halves2half2(p, q), qq = make_half2(q, __ushort_as_half(hc));
  IN_MODES(__float2half, x), SEE(__float2half(x)), SEE(__double2half(dx)), SEE(__half2float(p));
  IN_MODES(__short2half, a), IN_MODES(__ushort2half, a), IN_MODES(__int2half, a),
      IN_MODES(__uint2half, a), IN_MODES(__ll2half, la), IN_MODES(__ull2half, la);
  IN_MODES(__half2short, p), IN_MODES(__half2ushort, p), IN_MODES(__half2int, p),
      IN_MODES(__half2uint, p), IN_MODES(__half2ll, p), IN_MODES(__half2ull, p);
  SEE(__half2char_rz(p)), SEE(__half2uchar_rz(p)), SEE(__half_as_short(p)),
      SEE(__half_as_ushort(p));
  SEE(__float2half2_rn(x)), SEE(__floats2half2_rn(x, y)), SEE(__float22half2_rn(make_float2(x, y))),
      SEE(__half2half2(p));
  SEE(__low2half(pp)), SEE(__high2half(pp)), SEE(__low2half2(pp)), SEE(__high2half2(pp)),
      SEE(__lowhigh2highlow(pp));
  SEE(__lows2half2(pp, qq)), SEE(__highs2half2(pp, qq)), SEE(__low2float(pp)),
      SEE(__high2float(pp));
  SEE(__half22float2(pp).x), SEE(__half22float2(pp).y), SEE(float(pp.x)), SEE(__half2float(pp.y)),
      SEE(__half(x)), SEE(__half(dx));
  SEE(__half(int(a))), SEE(half2{p, q}), SEE(__ldg(reinterpret_cast<const half2*>(own_words())));
}

PROBE(half_arithmetic) {
  const __half p = __ushort_as_half(ha), q = __ushort_as_half(hb), r = __ushort_as_half(hc),
               gentle = mild;
  const half2 pp(p, q), qq(q, r), rr(r, p);
  ARITHMETIC;
  APPROXIMATE(1e-3f);
}

PROBE(bfloat16_conversions) {
  const nv_bfloat16 p = __ushort_as_bfloat16(ba), q = __short_as_bfloat16(bb);
  const __nv_bfloat162 pp = __halves2bfloat162(p, q),
                       qq = make_bfloat162(q, __ushort_as_bfloat16(bc));
  IN_MODES(__float2bfloat16, x), SEE(__float2bfloat16(x)), SEE(__double2bfloat16(dx)),
      SEE(__bfloat162float(p));
  IN_MODES(__short2bfloat16, a), IN_MODES(__ushort2bfloat16, a), IN_MODES(__int2bfloat16, a),
      IN_MODES(__uint2bfloat16, a), IN_MODES(__ll2bfloat16, la), IN_MODES(__ull2bfloat16, la);
  IN_MODES(__bfloat162short, p), IN_MODES(__bfloat162ushort, p), IN_MODES(__bfloat162int, p),
      IN_MODES(__bfloat162uint, p), IN_MODES(__bfloat162ll, p), IN_MODES(__bfloat162ull, p);
  SEE(__bfloat162char_rz(p)), SEE(__bfloat162uchar_rz(p)), SEE(__bfloat16_as_short(p)),
      SEE(__bfloat16_as_ushort(p));
  SEE(__float2bfloat162_rn(x)), SEE(__floats2bfloat162_rn(x, y)),
      SEE(__float22bfloat162_rn(make_float2(x, y))), SEE(__bfloat162bfloat162(p));
  SEE(__low2bfloat16(pp)), SEE(__high2bfloat16(pp)), SEE(__low2bfloat162(pp)),
      SEE(__high2bfloat162(pp)), SEE(__lowhigh2highlow(pp));
  SEE(__lows2bfloat162(pp, qq)), SEE(__highs2bfloat162(pp, qq)), SEE(__low2float(pp)),
      SEE(__high2float(pp));
  SEE(__bfloat1622float2(pp).x), SEE(__bfloat1622float2(pp).y), SEE(float(pp.x)),
      SEE(__bfloat162float(pp.y)), SEE(nv_bfloat16(x)), SEE(nv_bfloat16(dx));
  SEE(nv_bfloat16(int(a))), SEE(__nv_bfloat162{p, q}),
      SEE(__ldg(reinterpret_cast<const __nv_bfloat162*>(own_words())));
}

PROBE(bfloat16_arithmetic) {
  const nv_bfloat16 p = __ushort_as_bfloat16(ba), q = __ushort_as_bfloat16(bb),
                    r = __ushort_as_bfloat16(bc), gentle = mild;
  const __nv_bfloat162 pp(p, q), qq(q, r), rr(r, p);
  ARITHMETIC;
  APPROXIMATE(8e-3f);
}
