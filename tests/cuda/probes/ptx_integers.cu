// PTX's integer and bit instructions, and its syntax.
#include "ptx.h"

#define UNARY(opcode, sign)      \
  OP1(opcode sign "16", h, h, a) \
  OP1(opcode sign "32", r, r, a) \
  OP1(opcode sign "64", l, l, la)
#define BINARY(opcode, sign)           \
  OP2(opcode sign "16", h, h, a, h, b) \
  OP2(opcode sign "32", r, r, a, r, b) \
  OP2(opcode sign "64", l, l, la, l, lb)
#define TERNARY(opcode, sign)                \
  OP3(opcode sign "16", h, h, a, h, b, h, c) \
  OP3(opcode sign "32", r, r, a, r, b, r, c) \
  OP3(opcode sign "64", l, l, la, l, lb, l, lc)
#define SHIFT(opcode, sign)            \
  OP2(opcode sign "16", h, h, a, r, b) \
  OP2(opcode sign "32", r, r, a, r, b) \
  OP2(opcode sign "64", l, l, la, r, b)
#define SIGNS(macro, opcode) macro(opcode, ".s") macro(opcode, ".u")
#define WORDS2(opcode) OP2(opcode, r, r, a, r, b)
#define WORDS3(opcode) OP3(opcode, r, r, a, r, b, r, c)
#define WIDE(sign)                                 \
  OP2("mul.wide." sign "16", r, h, a, h, b)        \
  OP2("mul.wide." sign "32", l, r, a, r, b)        \
  OP3("mad.wide." sign "16", r, h, a, h, b, r, c)  \
  OP3("mad.wide." sign "32", l, r, a, r, b, l, lc) \
  WORDS2("mul24.lo." sign "32")                    \
  WORDS2("mul24.hi." sign "32")                    \
  WORDS3("mad24.lo." sign "32")                    \
  WORDS3("mad24.hi." sign "32")
#define DOTS(types)       \
  WORDS3("dp4a" types)    \
  WORDS3("dp2a.lo" types) \
  WORDS3("dp2a.hi" types)

PROBE(ptx_integers) {
  SIGNS(BINARY, "add")
  SIGNS(BINARY, "sub")
  SIGNS(BINARY, "mul.lo")
  SIGNS(BINARY, "mul.hi")
  SIGNS(BINARY, "div")
  SIGNS(BINARY, "rem")
  SIGNS(BINARY, "min")
  SIGNS(BINARY, "max")
  SIGNS(TERNARY, "mad.lo")
  SIGNS(TERNARY, "mad.hi")
  SIGNS(TERNARY, "sad")
  UNARY("abs", ".s")
  UNARY("neg", ".s")
  WIDE("s")
  WIDE("u")
  WORDS2("add.sat.s32")
  WORDS2("sub.sat.s32")
  WORDS3("mad.hi.sat.s32")
  WORDS2("add.s16x2")
  WORDS2("add.u16x2")
  WORDS2("min.s16x2")
  WORDS2("max.u16x2")
  WORDS2("min.relu.s32")
  WORDS2("max.relu.s16x2")
  DOTS(".s32.s32")
  DOTS(".u32.u32")
  DOTS(".s32.u32")
  DOTS(".u32.s32")
}

#define VIDEO(one, two, four)                      \
  WORDS2(one ".sat")                               \
  WORDS3(one ".add")                               \
  PTX(r, one " %0, %1.b2, %2.h1;", "r"(a), "r"(b)) \
  WORDS3(two)                                      \
  WORDS3(two ".sat")                               \
  WORDS3(two ".add")                               \
  WORDS3(four)                                     \
  WORDS3(four ".sat")                              \
  WORDS3(four ".add")

PROBE(ptx_video) {
  VIDEO("vadd.s32.s32.u32", "vadd2.u32.u32.u32", "vadd4.s32.s32.s32")
  VIDEO("vsub.s32.s32.u32", "vsub2.s32.s32.s32", "vsub4.u32.u32.u32")
  VIDEO("vabsdiff.s32.s32.s32", "vabsdiff2.s32.u32.s32", "vabsdiff4.u32.u32.u32")
  VIDEO("vmin.u32.s32.s32", "vmin2.s32.s32.s32", "vmin4.u32.s32.u32")
  VIDEO("vmax.s32.u32.u32", "vmax2.u32.u32.u32", "vmax4.s32.s32.s32")
}

#define FIELDS(type, kind, value)                 \
  OP3("bfe." type, kind, kind, value, r, b, r, c) \
  OP1("bfind." type, r, kind, value)              \
  OP1("bfind.shiftamt." type, r, kind, value)
#define TABLE(table) PTX(r, "lop3.b32 %0, %1, %2, %3, %4;", "r"(a), "r"(b), "r"(c), "n"(table))

PROBE(ptx_bits) {
  BINARY("and", ".b")
  BINARY("or", ".b")
  BINARY("xor", ".b")
  UNARY("not", ".b")
  UNARY("cnot", ".b")
  SHIFT("shl", ".b")
  SHIFT("shr", ".b")
  SIGNS(SHIFT, "shr")
  OP1("popc.b32", r, r, a)
  OP1("popc.b64", r, l, la)
  OP1("clz.b32", r, r, a)
  OP1("clz.b64", r, l, la)
  OP1("brev.b32", r, r, a)
  OP1("brev.b64", l, l, la)
  OP3("fns.b32", r, r, a, r, b & 31, r, int(c) % 20)
  FIELDS("u32", r, a)
  FIELDS("s32", r, a)
  FIELDS("u64", l, la)
  FIELDS("s64", l, la)
  PTX(r, "bfi.b32 %0, %1, %2, %3, %4;", "r"(a), "r"(~a * 77), "r"(b), "r"(c))
  PTX(l, "bfi.b64 %0, %1, %2, %3, %4;", "l"(la), "l"(lc), "r"(b), "r"(c))
  WORDS2("szext.clamp.s32")
  WORDS2("szext.wrap.s32")
  WORDS2("szext.clamp.u32")
  WORDS2("szext.wrap.u32")
  WORDS2("bmsk.clamp.b32")
  WORDS2("bmsk.wrap.b32")
  WORDS3("shf.l.clamp.b32")
  WORDS3("shf.l.wrap.b32")
  WORDS3("shf.r.clamp.b32")
  WORDS3("shf.r.wrap.b32")
  WORDS3("prmt.b32")
  WORDS3("prmt.b32.f4e")
  WORDS3("prmt.b32.b4e")
  WORDS3("prmt.b32.rc8")
  WORDS3("prmt.b32.ecl")
  WORDS3("prmt.b32.ecr")
  WORDS3("prmt.b32.rc16")
  TABLE(0xea)
  TABLE(0x96)
  TABLE(0x1b)
  TABLE(0x80)
  WORDS3("slct.u32.s32")
  OP3("slct.f64.f32", d, d, dx, d, dy, f, z)
}

#define COMPARE(test, type, kind, left, right) \
  TRUTH("setp." test "." type " p, %1, %2;", SOURCE(kind, left), SOURCE(kind, right))
#define ORDERED(...)         \
  COMPARE("eq", __VA_ARGS__) \
  COMPARE("ne", __VA_ARGS__) \
  COMPARE("lt", __VA_ARGS__) \
  COMPARE("le", __VA_ARGS__) \
  COMPARE("gt", __VA_ARGS__) \
  COMPARE("ge", __VA_ARGS__)
#define UNORDERED(...)        \
  COMPARE("equ", __VA_ARGS__) \
  COMPARE("neu", __VA_ARGS__) \
  COMPARE("ltu", __VA_ARGS__) \
  COMPARE("leu", __VA_ARGS__) \
  COMPARE("gtu", __VA_ARGS__) \
  COMPARE("geu", __VA_ARGS__) \
  COMPARE("num", __VA_ARGS__) \
  COMPARE("nan", __VA_ARGS__)
#define LOGIC(text) \
  TRUTH("setp.lt.s32 p, %1, %2; setp.gt.u32 q, %1, %3; " text, "r"(a), "r"(b), "r"(c))

PROBE(ptx_comparisons) {
  ORDERED("s16", h, a, b)
  ORDERED("u32", r, a, b)
  ORDERED("s64", l, la, lb)
  ORDERED("f32", f, x, y)
  UNORDERED("f32", f, x, y)
  ORDERED("f16", h, ha, hb)
  UNORDERED("f64", d, dx, dy)
  COMPARE("lt", "bf16", h, ba, bb)
  COMPARE("gt.ftz", "f32", f, x, y)
  COMPARE("lo", "u32", r, a, b)
  COMPARE("ls", "u16", h, a, b)
  COMPARE("hi", "u64", l, la, lb)
  COMPARE("hs", "u32", r, a, b)
  LOGIC("and.pred p, p, q;")
  LOGIC("or.pred p, p, q;")
  LOGIC("xor.pred p, p, q;")
  LOGIC("not.pred p, q;")
  LOGIC("mov.pred p, q;")
  LOGIC("setp.ne.and.b32 p, %2, %3, !q;")
  LOGIC("setp.eq.or.b32 q|p, %2, %3, q;")
  LOGIC("setp.lt.xor.u32 p, %2, %3, p;")
  TRUTH("setp.lt.f16x2 q|p, %1, %2;", "r"(ha | hb << 16), "r"(hb | hc << 16))
  WORDS2("set.lt.u32.s32")
  OP2("set.ge.f32.u32", f, r, a, r, b)
  OP2("set.gtu.s32.f32", r, f, x, f, y)
  OP2("set.le.f16.f16", H, h, ha, h, hb)
  OP2("set.gt.f16x2.f16x2", HH, r, ha | hb << 16, r, hb | hc << 16)
  OP2("set.eq.u32.f16x2", r, r, ha | hb << 16, r, hb | hc << 16)
}

__device__ __forceinline__ unsigned add_first(unsigned left, unsigned right) {
  unsigned sum;
  asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(left), "r"(right));
  return sum;
}

__device__ __forceinline__ unsigned add_next(unsigned left, unsigned right) {
  unsigned sum;
  asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(left), "r"(right));
  return sum;
}

#define CARRIED(text) PTX(r, "{ .reg .u32 t; " text " }", "r"(a), "r"(b), "r"(c))

PROBE(ptx_carries) {
  CARRIED("add.cc.u32 t, %1, %2; addc.cc.u32 t, t, %3; addc.u32 %0, t, 0;")
  CARRIED("sub.cc.u32 t, %1, %2; subc.cc.u32 t, t, %3; subc.u32 %0, t, 0;")
  CARRIED("sub.cc.s32 t, %1, %2; addc.u32 %0, 0, 0;")
  CARRIED("add.cc.s32 t, %1, %2; subc.u32 %0, 0, 0;")
  CARRIED("mad.lo.cc.u32 t, %1, %2, %3; madc.hi.cc.u32 t, %1, %2, t; madc.lo.u32 %0, %1, %3, t;")
  CARRIED("mad.hi.cc.s32 t, %1, %2, %3; madc.hi.s32 %0, %1, %3, t;")
  PTX(l, "{ .reg .u64 t; mad.lo.cc.u64 t, %1, %2, %3; madc.hi.u64 %0, %1, %2, t; }", "l"(la),
      "l"(lb), "l"(lc))
  const unsigned first = add_first(a, b), second = add_next(b, c), third = add_next(0, 0);
  SEE(first), SEE(second), SEE(third);
}

#define STRINGIFY(word) #word
#define WRAPPED(...) asm volatile(__VA_ARGS__)

PROBE(ptx_syntax) {
  unsigned value = a, other = b;
  asm("{\n\t"
      ".reg .pred odd;  // a comment\n\t"
      ".reg .b32 t<2>, %%own;\n\t"
      "and.b32 t0, %2, 0x1;\n\t"
#if __CUDA_ARCH__ >= 700
      "setp.ne.u32 odd, t0, 0U;\n\t"
#else
      "trap;\n\t"
#endif
      "mov.b32 %%own, -(3 << 2);\n\t"
      "@odd add.s32 %0, %0, %%own;\n\t"
      "@!odd mul.lo.u32 %1, %1, 010;\n\t"
      "}"
      : "+r"(value), /* a comment
      over two lines */
        "+r"(other)
      : "r"(c));
  SEE(value), SEE(other);
  if (c & 1)
    __asm__ __volatile__("add.u32 %0, %1, 5;" : "=r"(value) : "r"(b));
  else
    WRAPPED(STRINGIFY(not.b32) " %0, %0;" : "+r"(value));
  SEE(value);
  asm volatile("{ .reg .pred lasting;");
  asm volatile("setp.gt.u32 lasting, %0, %1;" ::"r"(a), "r"(b));
  asm volatile("selp.b32 %0, 7, 9, lasting; }" : "=r"(value));
  asm volatile("" : "+f"(x)::"memory");
  SEE(value), SEE(x);
  PTX(r,
      "{ .reg .pred p; .reg .u32 n; mov.u32 %0, 0; and.b32 n, %1, 7; "
      "AGAIN: setp.eq.u32 p, n, 0; @p bra DONE; "
      "add.u32 %0, %0, n; sub.u32 n, n, 1; bra.uni AGAIN; DONE: }",
      "r"(c))
  PTX(l, "mov.b64 %0, {%1, %2};", "r"(a), "r"(b))
  PTX(r, "mov.b32 %0, {%1, %2};", "h"(ha), "h"(hb))
  PTX(r, "mov.b64 {_, %0}, %1;", "l"(la))
  PTX(r, "{ .reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %1; mov.b32 %0, {b3, b0, b2, b1}; }", "r"(a))
  PTX(f, "mov.b32 %0, %1;", "r"(a & 0xbfffffff))
  PTX(f, "fma.rn.f32 %0, %1, 0f3FC00000, -0.25;", "f"(x))
  PTX(d, "add.f64 %0, %1, 0d4008000000000000;", "d"(dx))
}
