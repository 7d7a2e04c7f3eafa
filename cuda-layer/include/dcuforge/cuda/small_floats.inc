// What CUDA has alike for half and for bfloat16. The including header defines:
//   DCUFORGE_ONE, DCUFORGE_TWO   the public types
//   DCUFORGE_NUMBER              the type that arithmetic.h computes with
//   DCUFORGE_PACKED              the same for a pair, if there is one
//   DCUFORGE_NAMED(left, right)  the name that has the type's word between these two parts
//   DCUFORGE_NAMED2(left, right) the same for a pair
//   DCUFORGE_DOUBLED             the name of the function that makes a pair of one value

#define DCUFORGE_FUNCTION DCUFORGE_WINS DCUFORGE_ANYWHERE
#define DCUFORGE_IN(value) dcuforge::layer::bit_cast<DCUFORGE_NUMBER>(value)
#define DCUFORGE_OUT(...) dcuforge::layer::bit_cast<DCUFORGE_ONE>(dcuforge::layer::__VA_ARGS__)
#define DCUFORGE_FLOAT(value) dcuforge::layer::widened(DCUFORGE_IN(value))
// In some releases of HIP a pair's members are integers, so they are not named here.
#define DCUFORGE_LOW(pair) dcuforge::layer::half_of<DCUFORGE_ONE>(pair, 0)
#define DCUFORGE_HIGH(pair) dcuforge::layer::half_of<DCUFORGE_ONE>(pair, 1)

#define DCUFORGE_FROM(name, From, mode)                                        \
  DCUFORGE_FUNCTION DCUFORGE_ONE name(From x) {                                \
    return DCUFORGE_OUT(converted<DCUFORGE_NUMBER>(x, dcuforge::layer::mode)); \
  }
#define DCUFORGE_TO(name, To, mode)                                               \
  DCUFORGE_FUNCTION To name(DCUFORGE_ONE x) {                                     \
    return dcuforge::layer::converted<To>(DCUFORGE_IN(x), dcuforge::layer::mode); \
  }
#define DCUFORGE_WITH_INTEGER(Integer, word, mode)                   \
  DCUFORGE_FROM(DCUFORGE_NAMED(__##word##2, _##mode), Integer, mode) \
  DCUFORGE_TO(DCUFORGE_NAMED(__, 2##word##_##mode), Integer, mode)
#define DCUFORGE_IN_MODE(mode)                                  \
  DCUFORGE_FROM(DCUFORGE_NAMED(__float2, _##mode), float, mode) \
  DCUFORGE_WITH_INTEGER(short, short, mode)                     \
  DCUFORGE_WITH_INTEGER(unsigned short, ushort, mode)           \
  DCUFORGE_WITH_INTEGER(int, int, mode)                         \
  DCUFORGE_WITH_INTEGER(unsigned, uint, mode)                   \
  DCUFORGE_WITH_INTEGER(long long, ll, mode)                    \
  DCUFORGE_WITH_INTEGER(unsigned long long, ull, mode)
DCUFORGE_IN_MODE(rn)
DCUFORGE_IN_MODE(rz)
DCUFORGE_IN_MODE(rd)
DCUFORGE_IN_MODE(ru)
DCUFORGE_FROM(DCUFORGE_NAMED(__float2, ), float, rn)
DCUFORGE_FROM(DCUFORGE_NAMED(__double2, ), double, rn)
DCUFORGE_TO(DCUFORGE_NAMED(__, 2char_rz), signed char, rz)
DCUFORGE_TO(DCUFORGE_NAMED(__, 2uchar_rz), unsigned char, rz)
DCUFORGE_FUNCTION float DCUFORGE_NAMED(__, 2float)(DCUFORGE_ONE x) { return DCUFORGE_FLOAT(x); }

#define DCUFORGE_BITS(Integer, word)                                           \
  DCUFORGE_FUNCTION Integer DCUFORGE_NAMED(__, _as_##word)(DCUFORGE_ONE x) {   \
    return dcuforge::layer::bit_cast<Integer>(x);                              \
  }                                                                            \
  DCUFORGE_FUNCTION DCUFORGE_ONE DCUFORGE_NAMED(__##word##_as_, )(Integer x) { \
    return dcuforge::layer::bit_cast<DCUFORGE_ONE>(x);                         \
  }
DCUFORGE_BITS(short, short)
DCUFORGE_BITS(unsigned short, ushort)

#define DCUFORGE_PAIR(name, parameters, ...) \
  DCUFORGE_FUNCTION DCUFORGE_TWO name parameters { return DCUFORGE_TWO(__VA_ARGS__); }
#define DCUFORGE_ROUNDED DCUFORGE_NAMED(__float2, )
DCUFORGE_PAIR(DCUFORGE_NAMED2(make_, ), (DCUFORGE_ONE low, DCUFORGE_ONE high), low, high)
DCUFORGE_PAIR(DCUFORGE_NAMED2(__halves2, ), (DCUFORGE_ONE low, DCUFORGE_ONE high), low, high)
DCUFORGE_PAIR(DCUFORGE_DOUBLED, (DCUFORGE_ONE both), both, both)
DCUFORGE_PAIR(DCUFORGE_NAMED2(__float2, _rn), (float both), DCUFORGE_ROUNDED(both),
              DCUFORGE_ROUNDED(both))
DCUFORGE_PAIR(DCUFORGE_NAMED2(__floats2, _rn), (float low, float high), DCUFORGE_ROUNDED(low),
              DCUFORGE_ROUNDED(high))
DCUFORGE_PAIR(DCUFORGE_NAMED2(__float22, _rn), (float2 pair), DCUFORGE_ROUNDED(pair.x),
              DCUFORGE_ROUNDED(pair.y))
DCUFORGE_PAIR(DCUFORGE_NAMED2(__low2, ), (DCUFORGE_TWO pair), DCUFORGE_LOW(pair),
              DCUFORGE_LOW(pair))
DCUFORGE_PAIR(DCUFORGE_NAMED2(__high2, ), (DCUFORGE_TWO pair), DCUFORGE_HIGH(pair),
              DCUFORGE_HIGH(pair))
DCUFORGE_PAIR(DCUFORGE_NAMED2(__lows2, ), (DCUFORGE_TWO left, DCUFORGE_TWO right),
              DCUFORGE_LOW(left), DCUFORGE_LOW(right))
DCUFORGE_PAIR(DCUFORGE_NAMED2(__highs2, ), (DCUFORGE_TWO left, DCUFORGE_TWO right),
              DCUFORGE_HIGH(left), DCUFORGE_HIGH(right))
DCUFORGE_PAIR(__lowhigh2highlow, (DCUFORGE_TWO pair), DCUFORGE_HIGH(pair), DCUFORGE_LOW(pair))
DCUFORGE_FUNCTION DCUFORGE_ONE DCUFORGE_NAMED(__low2, )(DCUFORGE_TWO pair) {
  return DCUFORGE_LOW(pair);
}
DCUFORGE_FUNCTION DCUFORGE_ONE DCUFORGE_NAMED(__high2, )(DCUFORGE_TWO pair) {
  return DCUFORGE_HIGH(pair);
}
DCUFORGE_FUNCTION float __low2float(DCUFORGE_TWO pair) {
  return DCUFORGE_FLOAT(DCUFORGE_LOW(pair));
}
DCUFORGE_FUNCTION float __high2float(DCUFORGE_TWO pair) {
  return DCUFORGE_FLOAT(DCUFORGE_HIGH(pair));
}
DCUFORGE_FUNCTION float2 DCUFORGE_NAMED2(__, 2float2)(DCUFORGE_TWO pair) {
  return make_float2(DCUFORGE_FLOAT(DCUFORGE_LOW(pair)), DCUFORGE_FLOAT(DCUFORGE_HIGH(pair)));
}

#define DCUFORGE_UNARY(where, one, two, ...)                                \
  DCUFORGE_WINS where DCUFORGE_ONE one(DCUFORGE_ONE value) {                \
    const auto x = DCUFORGE_IN(value);                                      \
    return DCUFORGE_OUT(__VA_ARGS__);                                       \
  }                                                                         \
  DCUFORGE_WINS where DCUFORGE_TWO two(DCUFORGE_TWO pair) {                 \
    return DCUFORGE_TWO(one(DCUFORGE_LOW(pair)), one(DCUFORGE_HIGH(pair))); \
  }
DCUFORGE_UNARY(DCUFORGE_ANYWHERE, __habs, __habs2, magnitude(x))
DCUFORGE_UNARY(DCUFORGE_ANYWHERE, __hneg, __hneg2, negated(x))

// An expression of x and y, for one value or for a pair.
#define DCUFORGE_OF_TWO(name, Public, Number, ...)                          \
  DCUFORGE_FUNCTION Public name(Public left, Public right) {                \
    const auto x = dcuforge::layer::bit_cast<Number>(left),                 \
               y = dcuforge::layer::bit_cast<Number>(right);                \
    return dcuforge::layer::bit_cast<Public>(dcuforge::layer::__VA_ARGS__); \
  }
#define DCUFORGE_BINARY(one, two, ...)                             \
  DCUFORGE_OF_TWO(one, DCUFORGE_ONE, DCUFORGE_NUMBER, __VA_ARGS__) \
  DCUFORGE_PAIR(two, (DCUFORGE_TWO left, DCUFORGE_TWO right),      \
                one(DCUFORGE_LOW(left), DCUFORGE_LOW(right)),      \
                one(DCUFORGE_HIGH(left), DCUFORGE_HIGH(right)))
#ifdef DCUFORGE_PACKED
#define DCUFORGE_AT_ONCE(one, two, ...)                            \
  DCUFORGE_OF_TWO(one, DCUFORGE_ONE, DCUFORGE_NUMBER, __VA_ARGS__) \
  DCUFORGE_OF_TWO(two, DCUFORGE_TWO, DCUFORGE_PACKED, __VA_ARGS__)
#else
#define DCUFORGE_AT_ONCE DCUFORGE_BINARY
#endif
// As on CUDA, a product may be fused with a sum, unless either name ends in _rn.
#define DCUFORGE_BASIC(name, operation, right)                   \
  DCUFORGE_AT_ONCE(name, name##2, fusible_##operation(x, right)) \
  DCUFORGE_AT_ONCE(name##_rn, name##2_rn, operation(x, right))   \
  DCUFORGE_BINARY(name##_sat, name##2_sat, saturated(dcuforge::layer::operation(x, right)))
DCUFORGE_BASIC(__hadd, sum, y)
DCUFORGE_BASIC(__hsub, sum, dcuforge::layer::negated(y))
DCUFORGE_BASIC(__hmul, product, y)
DCUFORGE_BINARY(__hdiv, __h2div,
                nearest<DCUFORGE_NUMBER>(dcuforge::layer::widened(x) / dcuforge::layer::widened(y)))
DCUFORGE_AT_ONCE(__hmax, __hmax2, larger(x, y))
DCUFORGE_AT_ONCE(__hmin, __hmin2, smaller(x, y))
DCUFORGE_BINARY(__hmax_nan, __hmax2_nan, larger(x, y, true))
DCUFORGE_BINARY(__hmin_nan, __hmin2_nan, smaller(x, y, true))

// A comparison that ends in `u` also holds if either side is a NaN.
#define DCUFORGE_COMPARISON(name, test)                                                 \
  DCUFORGE_FUNCTION bool __h##name(DCUFORGE_ONE left, DCUFORGE_ONE right) {             \
    const float x = DCUFORGE_FLOAT(left), y = DCUFORGE_FLOAT(right);                    \
    return test;                                                                        \
  }                                                                                     \
  DCUFORGE_FUNCTION bool __hb##name##2(DCUFORGE_TWO left, DCUFORGE_TWO right) {         \
    return __h##name(DCUFORGE_LOW(left), DCUFORGE_LOW(right)) &&                        \
           __h##name(DCUFORGE_HIGH(left), DCUFORGE_HIGH(right));                        \
  }                                                                                     \
  DCUFORGE_FUNCTION unsigned __h##name##2_mask(DCUFORGE_TWO left, DCUFORGE_TWO right) { \
    return __h##name(DCUFORGE_LOW(left), DCUFORGE_LOW(right)) * 0xffffu |               \
           __h##name(DCUFORGE_HIGH(left), DCUFORGE_HIGH(right)) * 0xffff0000u;          \
  }                                                                                     \
  DCUFORGE_PAIR(__h##name##2, (DCUFORGE_TWO left, DCUFORGE_TWO right),                  \
                DCUFORGE_ROUNDED(__h##name(DCUFORGE_LOW(left), DCUFORGE_LOW(right))),   \
                DCUFORGE_ROUNDED(__h##name(DCUFORGE_HIGH(left), DCUFORGE_HIGH(right))))
// clang-format off: it takes `x < y || x > y` for a template.
DCUFORGE_COMPARISON(eq, x == y)
DCUFORGE_COMPARISON(ne, x < y || x > y)
DCUFORGE_COMPARISON(lt, x < y)
DCUFORGE_COMPARISON(le, x <= y)
DCUFORGE_COMPARISON(gt, x > y)
DCUFORGE_COMPARISON(ge, x >= y)
DCUFORGE_COMPARISON(equ, !(x < y || x > y))
DCUFORGE_COMPARISON(neu, x != y)
DCUFORGE_COMPARISON(ltu, !(x >= y))
DCUFORGE_COMPARISON(leu, !(x > y))
DCUFORGE_COMPARISON(gtu, !(x <= y))
DCUFORGE_COMPARISON(geu, !(x < y))
// clang-format on

DCUFORGE_FUNCTION bool __hisnan(DCUFORGE_ONE x) { return dcuforge::layer::is_nan(DCUFORGE_IN(x)); }
DCUFORGE_PAIR(__hisnan2, (DCUFORGE_TWO pair), DCUFORGE_ROUNDED(__hisnan(DCUFORGE_LOW(pair))),
              DCUFORGE_ROUNDED(__hisnan(DCUFORGE_HIGH(pair))))
DCUFORGE_FUNCTION int __hisinf(DCUFORGE_ONE x) {
  return __builtin_isinf(DCUFORGE_FLOAT(x)) ? dcuforge::layer::compared(DCUFORGE_FLOAT(x), 0.0f)
                                            : 0;
}

#ifdef DCUFORGE_GPU_COMPILER
#define DCUFORGE_BY_FLOAT(name, function)            \
  DCUFORGE_UNARY(DCUFORGE_DEVICE, h##name, h2##name, \
                 nearest<DCUFORGE_NUMBER>(function(dcuforge::layer::widened(x))))
DCUFORGE_BY_FLOAT(ceil, ceilf)
DCUFORGE_BY_FLOAT(floor, floorf)
DCUFORGE_BY_FLOAT(rint, rintf)
DCUFORGE_BY_FLOAT(trunc, truncf)
DCUFORGE_BY_FLOAT(sqrt, sqrtf)
DCUFORGE_BY_FLOAT(rsqrt, rsqrtf)
DCUFORGE_BY_FLOAT(rcp, 1.0f /)
DCUFORGE_BY_FLOAT(exp, expf)
DCUFORGE_BY_FLOAT(exp2, exp2f)
DCUFORGE_BY_FLOAT(exp10, exp10f)
DCUFORGE_BY_FLOAT(log, logf)
DCUFORGE_BY_FLOAT(log2, log2f)
DCUFORGE_BY_FLOAT(log10, log10f)
DCUFORGE_BY_FLOAT(sin, sinf)
DCUFORGE_BY_FLOAT(cos, cosf)
DCUFORGE_BY_FLOAT(tanh, tanhf)
DCUFORGE_BY_FLOAT(tanh_approx, tanhf)

#define DCUFORGE_FUSED(name, Public, Number)                                \
  DCUFORGE_WINS DCUFORGE_DEVICE Public name(Public x, Public y, Public z) { \
    using dcuforge::layer::bit_cast;                                        \
    return bit_cast<Public>(dcuforge::layer::multiply_add(                  \
        bit_cast<Number>(x), bit_cast<Number>(y), bit_cast<Number>(z)));    \
  }
#define DCUFORGE_FUSED_PAIR(suffix)                                                            \
  DCUFORGE_WINS DCUFORGE_DEVICE DCUFORGE_TWO __hfma2##suffix(DCUFORGE_TWO x, DCUFORGE_TWO y,   \
                                                             DCUFORGE_TWO z) {                 \
    return DCUFORGE_TWO(__hfma##suffix(DCUFORGE_LOW(x), DCUFORGE_LOW(y), DCUFORGE_LOW(z)),     \
                        __hfma##suffix(DCUFORGE_HIGH(x), DCUFORGE_HIGH(y), DCUFORGE_HIGH(z))); \
  }
#define DCUFORGE_FINISHED(suffix, finish)                                                   \
  DCUFORGE_WINS DCUFORGE_DEVICE DCUFORGE_ONE __hfma##suffix(DCUFORGE_ONE x, DCUFORGE_ONE y, \
                                                            DCUFORGE_ONE z) {               \
    return DCUFORGE_OUT(finish(DCUFORGE_IN(__hfma(x, y, z))));                              \
  }                                                                                         \
  DCUFORGE_FUSED_PAIR(suffix)
DCUFORGE_FUSED(__hfma, DCUFORGE_ONE, DCUFORGE_NUMBER)
#ifdef DCUFORGE_PACKED
DCUFORGE_FUSED(__hfma2, DCUFORGE_TWO, DCUFORGE_PACKED)
#else
DCUFORGE_FUSED_PAIR()
#endif
DCUFORGE_FINISHED(_sat, saturated)
DCUFORGE_FINISHED(_relu, rectified)

// Each pair is a complex number.
DCUFORGE_WINS DCUFORGE_DEVICE DCUFORGE_TWO __hcmadd(DCUFORGE_TWO x, DCUFORGE_TWO y,
                                                    DCUFORGE_TWO z) {
  return DCUFORGE_TWO(__hfma(__hneg(DCUFORGE_HIGH(x)), DCUFORGE_HIGH(y),
                             __hfma(DCUFORGE_LOW(x), DCUFORGE_LOW(y), DCUFORGE_LOW(z))),
                      __hfma(DCUFORGE_HIGH(x), DCUFORGE_LOW(y),
                             __hfma(DCUFORGE_LOW(x), DCUFORGE_HIGH(y), DCUFORGE_HIGH(z))));
}

#define DCUFORGE_ATOMIC_ADD(name, Value, add)                                            \
  DCUFORGE_WINS DCUFORGE_DEVICE Value name(Value* address, Value value) {                \
    return dcuforge::layer::update(address, [=](Value old) { return add(old, value); }); \
  }
DCUFORGE_ATOMIC_ADD(atomicAdd, DCUFORGE_ONE, __hadd)
DCUFORGE_ATOMIC_ADD(atomicAdd, DCUFORGE_TWO, __hadd2)
DCUFORGE_ATOMIC_ADD(atomicAdd_block, DCUFORGE_ONE, __hadd)
DCUFORGE_ATOMIC_ADD(atomicAdd_block, DCUFORGE_TWO, __hadd2)
#endif

#undef DCUFORGE_ATOMIC_ADD
#undef DCUFORGE_COMPARISON
#undef DCUFORGE_FINISHED
#undef DCUFORGE_FUSED_PAIR
#undef DCUFORGE_FUSED
#undef DCUFORGE_BASIC
#undef DCUFORGE_AT_ONCE
#undef DCUFORGE_BINARY
#undef DCUFORGE_OF_TWO
#undef DCUFORGE_BY_FLOAT
#undef DCUFORGE_UNARY
#undef DCUFORGE_ROUNDED
#undef DCUFORGE_PAIR
#undef DCUFORGE_BITS
#undef DCUFORGE_IN_MODE
#undef DCUFORGE_WITH_INTEGER
#undef DCUFORGE_TO
#undef DCUFORGE_FROM
#undef DCUFORGE_HIGH
#undef DCUFORGE_LOW
#undef DCUFORGE_FLOAT
#undef DCUFORGE_OUT
#undef DCUFORGE_IN
#undef DCUFORGE_FUNCTION
#undef DCUFORGE_DOUBLED
#undef DCUFORGE_NAMED2
#undef DCUFORGE_NAMED
#undef DCUFORGE_PACKED
#undef DCUFORGE_NUMBER
#undef DCUFORGE_TWO
#undef DCUFORGE_ONE
