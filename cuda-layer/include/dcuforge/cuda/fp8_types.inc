// The classes of one, two and four 8-bit floats of a format. The including header defines:
//   DCUFORGE_NAMED(count)  their names, where the count is empty, x2 or x4
//   DCUFORGE_FORMAT        the format

#define DCUFORGE_FROM(count, parameters, ...)                 \
  explicit DCUFORGE_ANYWHERE DCUFORGE_NAMED(count) parameters \
      : __x(dcuforge::layer::packed_fp8(__NV_SATFINITE, DCUFORGE_FORMAT, __VA_ARGS__)) {}
#define DCUFORGE_TO(Type, ...) \
  explicit DCUFORGE_ANYWHERE operator Type() const { return __VA_ARGS__; }
#define DCUFORGE_AT(index) dcuforge::layer::unpacked_fp8(DCUFORGE_FORMAT, __x, index)
#define DCUFORGE_BOTH(pair) __low2float(pair), __high2float(pair)
#define DCUFORGE_FROM_INTEGER(Integer) DCUFORGE_FROM(, (Integer x), float(x))
#define DCUFORGE_TO_INTEGER(Integer) \
  DCUFORGE_TO(Integer, dcuforge::layer::converted<Integer>(DCUFORGE_AT(0), dcuforge::layer::rz))

struct DCUFORGE_NAMED() {
  __nv_fp8_storage_t __x;

  DCUFORGE_NAMED()() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
  DCUFORGE_FROM(, (float x), x)
  DCUFORGE_FROM(, (double x), x)
  DCUFORGE_FROM(, (__half x), __half2float(x))
  DCUFORGE_FROM(, (__nv_bfloat16 x), __bfloat162float(x))
  DCUFORGE_EACH_INTEGER(DCUFORGE_FROM_INTEGER)
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  DCUFORGE_TO(float, DCUFORGE_AT(0))
  DCUFORGE_TO(double, DCUFORGE_AT(0))
  DCUFORGE_TO(__half, __nv_cvt_fp8_to_halfraw(__x, DCUFORGE_FORMAT))
  DCUFORGE_TO(__nv_bfloat16, __float2bfloat16(DCUFORGE_AT(0)))
  DCUFORGE_TO(bool, (__x & 0x7f) != 0)
  DCUFORGE_EACH_INTEGER(DCUFORGE_TO_INTEGER)
#endif
#endif
};

struct DCUFORGE_NAMED(x2) {
  __nv_fp8x2_storage_t __x;

  DCUFORGE_NAMED(x2)() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
  DCUFORGE_FROM(x2, (float2 pair), pair.x, pair.y)
  DCUFORGE_FROM(x2, (double2 pair), pair.x, pair.y)
  DCUFORGE_FROM(x2, (__half2 pair), DCUFORGE_BOTH(pair))
  DCUFORGE_FROM(x2, (__nv_bfloat162 pair), DCUFORGE_BOTH(pair))
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  DCUFORGE_TO(float2, make_float2(DCUFORGE_AT(0), DCUFORGE_AT(1)))
  DCUFORGE_TO(__half2, __nv_cvt_fp8x2_to_halfraw2(__x, DCUFORGE_FORMAT))
#endif
#endif
};

struct DCUFORGE_NAMED(x4) {
  __nv_fp8x4_storage_t __x;

  DCUFORGE_NAMED(x4)() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
  DCUFORGE_FROM(x4, (float4 all), all.x, all.y, all.z, all.w)
  DCUFORGE_FROM(x4, (double4 all), all.x, all.y, all.z, all.w)
  DCUFORGE_FROM(x4, (__half2 low, __half2 high), DCUFORGE_BOTH(low), DCUFORGE_BOTH(high))
  DCUFORGE_FROM(x4, (__nv_bfloat162 low, __nv_bfloat162 high), DCUFORGE_BOTH(low),
                DCUFORGE_BOTH(high))
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  DCUFORGE_TO(float4, make_float4(DCUFORGE_AT(0), DCUFORGE_AT(1), DCUFORGE_AT(2), DCUFORGE_AT(3)))
#endif
#endif
};

#undef DCUFORGE_TO_INTEGER
#undef DCUFORGE_FROM_INTEGER
#undef DCUFORGE_BOTH
#undef DCUFORGE_AT
#undef DCUFORGE_TO
#undef DCUFORGE_FROM
#undef DCUFORGE_FORMAT
#undef DCUFORGE_NAMED
