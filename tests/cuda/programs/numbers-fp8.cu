// 8-bit floats: every value, and every tie with its neighbours, in each mode.
#include <cuda_fp8.h>

#include "numbers.h"

template <__nv_fp8_interpretation_t format>
__host__ __device__ unsigned plain(unsigned byte) {
  return (byte & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c) ? 0x7f : byte;
}

template <__nv_fp8_interpretation_t format>
__host__ __device__ unsigned narrow(unsigned thread, __nv_saturation_t mode) {
  Digest digest;
  const auto one = [&](unsigned byte) { digest.word(plain<format>(byte)); };
  const auto two = [&](unsigned pair) { one(pair & 0xff), one(pair >> 8); };
#pragma unroll 1
  for (unsigned step = 0; step < 24; ++step) {
    const unsigned short bits = (thread * 8 + step / 3) * 64 + step % 3 - 1;
    const __half_raw half = {bits};
    const __nv_bfloat16_raw bfloat = {static_cast<unsigned short>(0x3600 + thread * 40 + step)};
    const float exact = __half2float(half), near = exact * (1 + (int(thread % 3) - 1) * 0x1p-23f);
    const double nearer = exact * (1 + (int(thread % 3) - 1) * 0x1p-40);
    one(__nv_cvt_halfraw_to_fp8(half, mode, format));
    one(__nv_cvt_bfloat16raw_to_fp8(bfloat, mode, format));
    one(__nv_cvt_float_to_fp8(near, mode, format));
    one(__nv_cvt_double_to_fp8(nearer, mode, format));
    two(__nv_cvt_float2_to_fp8x2(make_float2(near * 0x1p-130f, exact * 1e30f), mode, format));
    two(__nv_cvt_double2_to_fp8x2(make_double2(nearer * 1e-300, exact * 1e300), mode, format));
    two(__nv_cvt_halfraw2_to_fp8x2(__half2_raw{bits, bfloat.x}, mode, format));
    two(__nv_cvt_bfloat16raw2_to_fp8x2(__nv_bfloat162_raw{bits, bfloat.x}, mode, format));
  }
  return digest.value;
}

template <class One, class Two, class Four>
__host__ __device__ void use_classes(unsigned thread, unsigned* slots) {
  Digest widened, made;
#pragma unroll 1
  for (unsigned byte = thread; byte < 256; byte += 128) {
    One one;
    one.__x = byte;
    const float x = float(one);
    widened(x, double(one), __half2float(__half(one)), __bfloat162float(__nv_bfloat16(one)),
            bool(one));
    if (x != x) continue;
    widened(int(one), unsigned(one), short(one), (unsigned short)one, (signed char)one,
            (unsigned char)one, (long long)one, (unsigned long long)one);
    const int whole = int(byte * byte) - 900;
    const __half2 halves = __floats2half2_rn(x, 0.3f * x);
    const __nv_bfloat162 bfloats = __floats2bfloat162_rn(-x, 1.7f * x);
    made(One(whole).__x, One(unsigned(whole)).__x, One(short(byte)).__x, One(whole * 77ll).__x,
         One(x * 1.1).__x, One(halves.y).__x, One(bfloats.y).__x);
    const Two two(make_float2(x, -x * 0.6f));
    const Four four(make_float4(x, x * 2.5f, -x, 7));
    made(two.__x, Two(halves).__x, Two(bfloats).__x, Two(make_double2(x, 3)).__x, float2(two).y,
         __high2float(__half2(two)));
    made(four.__x, Four(halves, __lowhigh2highlow(halves)).__x, Four(bfloats, bfloats).__x,
         float4(four).y, float4(four).w, sizeof(Four), alignof(Four), alignof(Two));
  }
  slots[0] = widened.value, slots[1] = made.value;
}

__host__ __device__ void compute(unsigned thread, unsigned* slots) {
  slots[0] = narrow<__NV_E4M3>(thread, __NV_SATFINITE);
  slots[1] = narrow<__NV_E4M3>(thread, __NV_NOSAT);
  slots[2] = narrow<__NV_E5M2>(thread, __NV_SATFINITE);
  slots[3] = narrow<__NV_E5M2>(thread, __NV_NOSAT);
  use_classes<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>(thread, slots + 4);
  use_classes<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>(thread, slots + 6);
}

__global__ void kernel(const unsigned*, unsigned* out) { compute(threadIdx.x, &OUT(0)); }
const bool printed = print_from_host(compute);
