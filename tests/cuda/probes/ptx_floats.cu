// PTX's floating-point instructions and conversions.
#include "ptx.h"

#define F1(opcode) OP1(opcode ".f32", f, f, x)
#define F2(opcode) OP2(opcode ".f32", f, f, x, f, y)
#define F3(opcode) OP3(opcode ".f32", f, f, x, f, y, f, z)
#define D1(opcode) OP1(opcode ".f64", d, d, dx)
#define D2(opcode) OP2(opcode ".f64", d, d, dx, d, dy)
#define D3(opcode) OP3(opcode ".f64", d, d, dx, d, dy, d, dz)
#define MODES(macro, opcode) \
  macro(opcode ".rn") macro(opcode ".rz") macro(opcode ".rm") macro(opcode ".rp")
#define TEST(class)                           \
  TRUTH("testp." class ".f32 p, %1;", "f"(x)) \
  TRUTH("testp." class ".f64 p, %1;", "d"(dx))
#define CLOSE(opcode, tolerance)                       \
  {                                                    \
    float result;                                      \
    asm(opcode " %0, %1;" : "=f"(result) : "f"(mild)); \
    see(opcode, __float_as_uint(result), tolerance);   \
  }
#define CLOSE_BY(text, tolerance)                                                             \
  {                                                                                           \
    float result;                                                                             \
    asm("{ .reg .b16 h, g; .reg .b32 w; .reg .f64 d; " text " }" : "=f"(result) : "f"(mild)); \
    see(text, __float_as_uint(result), tolerance);                                            \
  }

PROBE(ptx_floats) {
  MODES(F2, "add")
  MODES(F2, "sub")
  MODES(F2, "mul")
  MODES(F3, "fma")
  MODES(F2, "div")
  MODES(F1, "rcp")
  MODES(F1, "sqrt")
  D2("add.rz")
  D2("sub.rm")
  D2("mul.rp")
  D3("fma.rz")
  D2("div.rm")
  D1("rcp.rp")
  D1("sqrt.rz")
  D3("mad.rn")
  F3("mad.rp")
  F2("add")
  F2("add.ftz")
  F2("sub.sat")
  F2("mul.rz.ftz.sat")
  F3("fma.rn.ftz")
  F3("fma.rn.sat")
  F2("div.rn.ftz")
  F1("sqrt.rn.ftz")
  F1("abs")
  F1("abs.ftz")
  F1("neg")
  F1("neg.ftz")
  D1("abs")
  D1("neg")
  F2("copysign")
  D2("copysign")
  F2("min")
  F2("max")
  F2("min.ftz")
  F2("max.NaN")
  F2("min.NaN")
  F2("min.xorsign.abs")
  F2("max.NaN.xorsign.abs")
  D2("min")
  D2("max")
  TEST("finite")
  TEST("infinite")
  TEST("number")
  TEST("notanumber")
  TEST("normal")
  TEST("subnormal")
  CLOSE("rcp.approx.ftz.f32", 3e-7f)
  CLOSE("sqrt.approx.f32", 3e-7f)
  CLOSE("rsqrt.approx.ftz.f32", 3e-7f)
  CLOSE("sin.approx.f32", 1e-6f)
  CLOSE("cos.approx.ftz.f32", 1e-6f)
  CLOSE("lg2.approx.f32", 3e-7f)
  CLOSE("ex2.approx.ftz.f32", 3e-7f)
  CLOSE("tanh.approx.f32", 5e-4f)
  CLOSE_BY("div.approx.f32 %0, 3.0, %1;", 3e-7f)
  CLOSE_BY("div.full.f32 %0, 3.0, %1;", 3e-7f)
  CLOSE_BY("mul.f32 w, %1, 0f7E000000; div.approx.f32 %0, w, 0f7F000000;", 3e-7f)
  CLOSE_BY("cvt.f64.f32 d, %1; rsqrt.approx.f64 d, d; cvt.rn.f32.f64 %0, d;", 3e-7f)
  CLOSE_BY("cvt.f64.f32 d, %1; rcp.approx.ftz.f64 d, d; cvt.rn.f32.f64 %0, d;", 2e-6f)
  CLOSE_BY("cvt.rn.f16.f32 h, %1; ex2.approx.f16 h, h; cvt.f32.f16 %0, h;", 1.1e-3f)
  CLOSE_BY(
      "cvt.rn.f16x2.f32 w, %1, 1.0; tanh.approx.f16x2 w, w; mov.b32 {g, h}, w; cvt.f32.f16 %0, h;",
      1e-3f)
  CLOSE_BY("cvt.rn.bf16.f32 h, %1; ex2.approx.ftz.bf16 h, h; cvt.f32.bf16 %0, h;", 8e-3f)
  CLOSE_BY("cvt.rn.bf16.f32 h, %1; tanh.approx.bf16 h, h; cvt.f32.bf16 %0, h;", 8e-3f)
}

#define H1(opcode)             \
  OP1(opcode ".f16", H, h, ha) \
  OP1(opcode ".f16x2", HH, r, ha | hb << 16)
#define H2(opcode)                    \
  OP2(opcode ".f16", H, h, ha, h, hb) \
  OP2(opcode ".f16x2", HH, r, ha | hb << 16, r, hb | hc << 16)
#define H3(opcode)                           \
  OP3(opcode ".f16", H, h, ha, h, hb, h, hc) \
  OP3(opcode ".f16x2", HH, r, ha | hb << 16, r, hb | hc << 16, r, hc | ha << 16)
#define BF1(opcode)             \
  OP1(opcode ".bf16", B, h, ba) \
  OP1(opcode ".bf16x2", BB, r, ba | bb << 16)
#define BF2(opcode)                    \
  OP2(opcode ".bf16", B, h, ba, h, bb) \
  OP2(opcode ".bf16x2", BB, r, ba | bb << 16, r, bb | bc << 16)
#define BF3(opcode)                           \
  OP3(opcode ".bf16", B, h, ba, h, bb, h, bc) \
  OP3(opcode ".bf16x2", BB, r, ba | bb << 16, r, bb | bc << 16, r, bc | ba << 16)

PROBE(ptx_small_floats) {
  H2("add")
  H2("sub.rn")
  H2("mul")
  H3("fma.rn")
  H2("add.ftz")
  H2("mul.sat")
  H3("fma.rn.sat")
  H3("fma.rn.relu")
  H1("abs")
  H1("neg")
  H2("min")
  H2("max")
  H2("max.NaN")
  H2("min.ftz")
  H2("max.xorsign.abs")
  BF2("add")
  BF2("sub.rn")
  BF2("mul")
  BF3("fma.rn")
  BF3("fma.rn.relu")
  BF1("abs")
  BF1("neg")
  BF2("min")
  BF2("max.NaN")
  BF2("min.xorsign.abs")
}

#define ROUNDED(types, ...)        \
  OP1("cvt.rn" types, __VA_ARGS__) \
  OP1("cvt.rz" types, __VA_ARGS__) \
  OP1("cvt.rm" types, __VA_ARGS__) \
  OP1("cvt.rp" types, __VA_ARGS__)
#define WHOLE(types, ...)           \
  OP1("cvt.rni" types, __VA_ARGS__) \
  OP1("cvt.rzi" types, __VA_ARGS__) \
  OP1("cvt.rmi" types, __VA_ARGS__) \
  OP1("cvt.rpi" types, __VA_ARGS__)
#define NARROWED(to, kind)              \
  OP1("cvt." to ".s32", kind, r, a)     \
  OP1("cvt.sat." to ".s32", kind, r, a) \
  OP1("cvt.sat." to ".u64", kind, l, la)

PROBE(ptx_conversions) {
  NARROWED("u8", r)
  NARROWED("s8", r)
  NARROWED("u16", h)
  NARROWED("s16", r)
  OP1("cvt.sat.u32.s32", r, r, a)
  OP1("cvt.sat.s32.s64", r, l, la)
  OP1("cvt.u64.u32", l, r, a)
  OP1("cvt.u64.s32", l, r, a)
  OP1("cvt.s32.s8", r, r, a)
  OP1("cvt.u32.u16", r, h, a)
  OP1("cvt.u32.u64", r, l, la)
  ROUNDED(".f32.s32", f, r, a)
  ROUNDED(".f32.u64", f, l, la)
  ROUNDED(".f64.s64", d, l, la)
  ROUNDED(".f16.s32", H, r, a)
  ROUNDED(".f32.f64", f, d, dx)
  ROUNDED(".f16.f32", H, f, x)
  ROUNDED(".f16.f64", H, d, dx)
  ROUNDED(".bf16.f32", B, f, x)
  OP1("cvt.rn.bf16.u32", B, r, a)
  OP1("cvt.rn.f32.u8", f, r, a)
  OP1("cvt.rn.f16.s8", H, r, a)
  OP1("cvt.rn.bf16.f16", B, h, ha)
  WHOLE(".s32.f32", r, f, x)
  WHOLE(".u32.f64", r, d, dx)
  WHOLE(".s64.f32", l, f, x)
  WHOLE(".s16.f16", h, h, ha)
  OP1("cvt.rni.sat.s8.f32", r, f, x)
  OP1("cvt.rzi.u8.f32", r, f, x)
  OP1("cvt.rzi.u16.f64", h, d, dx)
  OP1("cvt.rpi.ftz.s32.f32", r, f, x)
  OP1("cvt.rzi.u64.f16", l, h, ha)
  OP1("cvt.rni.s32.bf16", r, h, ba)
  OP1("cvt.rzi.s8.f64", r, d, dx)
  WHOLE(".f32.f32", f, f, x)
  WHOLE(".f64.f64", d, d, dx)
  WHOLE(".f16.f16", H, h, ha)
  OP1("cvt.f32.f16", f, h, ha)
  OP1("cvt.f32.bf16", f, h, ba)
  OP1("cvt.f64.f32", d, f, x)
  OP1("cvt.f64.f16", d, h, ha)
  OP1("cvt.sat.f32.f32", f, f, x)
  OP1("cvt.ftz.f32.f32", f, f, x)
  OP1("cvt.ftz.f64.f32", d, f, x)
  OP1("cvt.rn.ftz.f32.f64", f, d, dx)
  OP1("cvt.rn.sat.f16.f32", H, f, x)
  OP1("cvt.rn.relu.f16.f32", H, f, x)
  OP1("cvt.rn.satfinite.f16.f32", H, f, x)
  OP2("cvt.rn.f16x2.f32", HH, f, x, f, y)
  OP2("cvt.rz.relu.f16x2.f32", HH, f, x, f, y)
  OP2("cvt.rn.bf16x2.f32", BB, f, x, f, y)
  OP2("cvt.rn.satfinite.bf16x2.f32", BB, f, x, f, y)
  OP1("cvt.rna.tf32.f32", r, f, x)
  OP1("cvt.rn.tf32.f32", r, f, x)
  OP1("cvt.rz.tf32.f32", r, f, x)
  OP2("cvt.rn.satfinite.e4m3x2.f32", h, f, x, f, y)
  OP2("cvt.rn.satfinite.relu.e5m2x2.f32", h, f, x, f, y)
  OP1("cvt.rn.satfinite.e5m2x2.f16x2", h, r, ha | hb << 16)
  OP1("cvt.rn.f16x2.e4m3x2", HH, h, a + thread)
  OP1("cvt.rn.f16x2.e5m2x2", HH, h, a + thread)
  OP2("cvt.pack.sat.s16.s32", r, r, a, r, b)
  OP2("cvt.pack.sat.u16.s32", r, r, a, r, b)
  OP3("cvt.pack.sat.s8.s32.b32", r, r, a, r, b, r, c)
  OP3("cvt.pack.sat.u8.s32.b32", r, r, a, r, b, r, c)
  OP3("cvt.pack.sat.s4.s32.b32", r, r, a, r, b, r, c)
}
