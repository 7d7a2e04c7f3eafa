// OP(opcode, the result's kind,
// and each source's kind and value) sees what one PTX instruction gives. A kind is a constraint.
// For h and r there are also H, B, HH and BB: halves, bfloat16 and their pairs.
#pragma once
#include "probe.h"

#define KIND_h u16, "h", u64
#define KIND_r unsigned, "r", u64
#define KIND_l u64, "l", u64
#define KIND_f float, "f", recorded
#define KIND_d double, "d", recorded
#define KIND_H u16, "h", as_half
#define KIND_B u16, "h", as_bfloat
#define KIND_HH unsigned, "r", as_halves
#define KIND_BB unsigned, "r", as_bfloats

#define CALL(macro, ...) macro(__VA_ARGS__)
#define RUN(Type, constraint, shown, name, text, ...)          \
  {                                                            \
    Type result;                                               \
    asm volatile(text : "=" constraint(result) : __VA_ARGS__); \
    see(name, shown(result));                                  \
  }
#define SOURCE_OF(Type, constraint, shown, value) constraint(static_cast<Type>(value))
#define SOURCE_WITH(...) SOURCE_OF(__VA_ARGS__)
#define SOURCE(kind, value) SOURCE_WITH(KIND_##kind, value)

// For any text, in which %0 is the result.
#define PTX(kind, text, ...) CALL(RUN, KIND_##kind, text, text, __VA_ARGS__)
#define OP1(opcode, kind, k1, v1) PTX(kind, opcode " %0, %1;", SOURCE(k1, v1))
#define OP2(opcode, kind, k1, v1, k2, v2) \
  PTX(kind, opcode " %0, %1, %2;", SOURCE(k1, v1), SOURCE(k2, v2))
#define OP3(opcode, kind, k1, v1, k2, v2, k3, v3) \
  PTX(kind, opcode " %0, %1, %2, %3;", SOURCE(k1, v1), SOURCE(k2, v2), SOURCE(k3, v3))
// For a text that sets the predicate p.
#define TRUTH(text, ...) PTX(r, "{ .reg .pred p, q; " text " selp.u32 %0, 1, 0, p; }", __VA_ARGS__)
