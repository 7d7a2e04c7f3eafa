// PTX's instructions for memory and for warps.
#include "ptx.h"

#define STORE(text, ...) asm volatile(text ::__VA_ARGS__ : "memory");
#define LOAD(kind, opcode, offset) PTX(kind, opcode " %0, [%1+" #offset "];", "l"(words) : "memory")
#define FROM_SHARED(kind, opcode) PTX(kind, opcode " %0, [%1];", "r"(opposite) : "memory")

PROBE(ptx_loads) {
  unsigned* const words = own_words();
  STORE("st.global.v4.u32 [%0], {%1, %2, %3, %1};", "l"(words), "r"(a), "r"(b), "r"(c))
  STORE("st.global.cs.v2.f32 [%0+16], {%1, %2};", "l"(words), "f"(x), "f"(y))
  STORE("st.release.gpu.global.u64 [%0 + %2], %1;", "l"(words), "l"(la), "n"(24))
  STORE("st.volatile.u8 [%0+-3], %1; st.wt.b16 [%0], %2; st.relaxed.sys.f64 [%0+4], %3;",
        "l"(words + 9), "r"(c), "h"(ha), "d"(dx))
  STORE(
      "membar.cta; membar.gl; fence.acq_rel.gpu; fence.sc.sys; "
      "prefetch.global.L2 [%0]; nanosleep.u32 1;",
      "l"(words))
  LOAD(r, "ld.global.u32", 4)
  LOAD(r, "ld.global.s8", 1)
  LOAD(r, "ld.u8", 33)
  LOAD(h, "ld.global.ca.b16", 36)
  LOAD(l, "ld.global.cg.s16", 2)
  LOAD(f, "ld.global.L1::evict_last.f32", 20)
  LOAD(l, "ld.acquire.gpu.global.u64", 24)
  LOAD(d, "ld.volatile.global.f64", 40)
  PTX(r, "ldu.global.u32 %0, [%1];", "l"(results->scratch + 15))
  LOAD(r, "ld.global.cv.u32", 8)
  LOAD(r, "ld.relaxed.cta.u32", 12)
  LOAD(r, "ld.global.L2::128B.b32", 0)
  PTX(r,
      "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0; "
      "ld.global.L2::cache_hint.u32 %0, [%1], policy; }",
      "l"(words))
  PTX(r, "{ .reg .b32 t<3>; ld.global.v4.b32 {t0, t1, t2, %0}, [%1]; xor.b32 %0, %0, t2; }",
      "l"(words) : "memory")
  unsigned kept = 7;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u32 %0, [%1]; }"
               : "+r"(kept)
               : "l"(words), "r"(c & 1)
               : "memory");
  SEE(kept);

  __shared__ uint4 shared[128];
  unsigned own;
  asm("{ .reg .u64 t; cvta.to.shared.u64 t, %1; cvt.u32.u64 %0, t; }"
      : "=r"(own)
      : "l"(shared + rank));
  const unsigned opposite = __cvta_generic_to_shared(shared + 127 - rank);
  STORE("st.shared.v2.u64 [%0], {%1, %2}; bar.sync 0;", "r"(own), "l"(la), "l"(lc))
  FROM_SHARED(r, "ld.shared.u32")
  FROM_SHARED(l, "ld.volatile.shared::cta.b64")
  FROM_SHARED(r, "ld.shared.s16")
  PTX(r, "{ .reg .u64 t; cvta.shared.u64 t, %1; ld.u32 %0, [t+8]; }", "l"(u64(opposite)) : "memory")
  PTX(r, "{ .reg .u64 t; cvta.to.global.u64 t, %1; cvta.global.u64 t, t; ld.u32 %0, [t]; }",
      "l"(words) : "memory")
  unsigned local[2] = {a, b};
  PTX(r,
      "{ .reg .u64 t; cvta.to.local.u64 t, %1; st.local.u32 [t], 9; "
      "cvta.local.u64 t, t; ld.u32 %0, [t]; }",
      "l"(local + c % 2) : "memory")
  TRUTH("isspacep.shared p, %1;", "l"(c & 1 ? (void*)shared : words))
  TRUTH("isspacep.global p, %1;", "l"(c & 1 ? (void*)shared : words))
  STORE("barrier.sync.aligned 1;", "r"(own))

#define COPIED(text, ...)                                                                         \
  STORE(text " cp.async.commit_group; cp.async.wait_group 0;", "r"(own), "l"(words), __VA_ARGS__) \
  see(text, shared[rank].x + 3 * shared[rank].y + 5 * shared[rank].z + 7 * shared[rank].w);
  COPIED("cp.async.ca.shared.global [%0], [%1+4], %2;", "n"(4))
  COPIED("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;", "r"(c % 5 * 4))
  COPIED(
      "{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.ca.shared::cta.global [%0+8], [%1], 8, p; "
      "cp.async.wait_all; }",
      "r"(c & 1))
}

#define ATOM(kind, opcode, value) \
  PTX(kind, "atom." opcode " %0, [%1], %2;", "l"(words), SOURCE(kind, value) : "memory")

PROBE(ptx_atomics) {
  unsigned* const words = own_words();
  ATOM(r, "global.exch.b32", a)
  ATOM(r, "add.u32", b)
  ATOM(r, "global.min.s32", c)
  ATOM(r, "relaxed.gpu.global.max.u32", b)
  ATOM(r, "global.xor.b32", c)
  ATOM(r, "acquire.sys.global.inc.u32", a)
  ATOM(r, "release.cta.global.dec.u32", b)
  ATOM(r, "global.or.b32", a)
  ATOM(r, "acq_rel.gpu.global.and.b32", b)
  ATOM(l, "global.add.u64", la)
  ATOM(l, "global.max.s64", lb)
  ATOM(l, "global.exch.b64", lc)
  PTX(l, "atom.global.cas.b64 %0, [%1], %2, %3;", "l"(words), "l"(la), "l"(lb) : "memory")
  PTX(h, "atom.global.cas.b16 %0, [%1+2], %2, %3;", "l"(words), "h"(u16(a)), "h"(hb) : "memory")
  ATOM(l, "exch.b64", 0)
  ATOM(d, "global.add.f64", dx)
  ATOM(d, "global.add.f64", dy)
  SEE(*reinterpret_cast<double*>(words));
  *words = 0;
  ATOM(f, "global.add.f32", a & 0xffff)
  ATOM(f, "global.add.f32", 0.3f)
  SEE(*words);
  *words = ha | hb << 16;
  ATOM(HH, "global.add.noftz.f16x2", hb | hc << 16)
  ATOM(H, "global.add.noftz.f16", hc)
  SEE(as_halves(*words));
  *words = ba | bb << 16;
  ATOM(BB, "global.add.noftz.bf16x2", bb | bc << 16)
  SEE(as_bfloats(*words));
  STORE("red.global.v2.f32.add [%0+8], {%1, %2};", "l"(words), "f"(float(a & 0xff)), "f"(2.5f))
  SEE(words[2]), SEE(words[3]);

  __shared__ unsigned total;
  if (rank == 0) total = 0;
  __syncthreads();
  STORE("red.shared.add.u32 [%0], %1; bar.sync 0;", "r"(unsigned(__cvta_generic_to_shared(&total))),
        "r"(a))
  SEE(total);
}

#define SPECIAL(name) PTX(r, "mov.u32 %0, " name ";", "r"(a))
#define SHUFFLE(way)                                                                            \
  PTX(r, "shfl.sync." way ".b32 %0, %1, %2, %3, 0xffffffff;", "r"(thread), "r"(c),              \
      "r"(a * 0x101 + b * 0x10000))                                                             \
  PTX(r, "{ .reg .pred p; shfl.sync." way ".b32 %0|p, %1, 3, 0x1006, -1; @p not.b32 %0, %0; }", \
      "r"(thread))
#define VOTE(way, truth) \
  TRUTH("setp.ne.u32 q, %1, 0; vote.sync." way ".pred p, " truth ", 0xffffffff;", "r"((a | b) & 1))
#define REDUX(way) PTX(r, "redux.sync." way " %0, %1, %2;", "r"(c), "r"(0xffffu << (rank & 16)))

PROBE_IN(ptx_warps, dim3(16, 4, 2), false) {
  SPECIAL("%%laneid")
  SPECIAL("%laneid")
  SPECIAL("%%lanemask_eq")
  SPECIAL("%%lanemask_lt")
  SPECIAL("%%lanemask_le")
  SPECIAL("%%lanemask_gt")
  SPECIAL("%%lanemask_ge")
  SPECIAL("%%tid.y")
  SPECIAL("%%ntid.z")
  SPECIAL("%%ctaid.x")
  SPECIAL("%%nctaid.x")
  SPECIAL("WARP_SZ")
  SHUFFLE("up")
  SHUFFLE("down")
  SHUFFLE("bfly")
  SHUFFLE("idx")
  VOTE("all", "q")
  VOTE("any", "!q")
  VOTE("uni", "q")
  PTX(r, "{ .reg .pred q; setp.lt.s32 q, %1, 0; vote.sync.ballot.b32 %0, q, 0xffffffff; }", "r"(c))
  PTX(r, "bar.warp.sync 0xffffffff; activemask.b32 %0;", "r"(a))
  PTX(r, "match.any.sync.b32 %0, %1, 0xffffffff;", "r"(c & 3))
  PTX(r, "match.any.sync.b64 %0, %1, 0xffffffff;", "l"(lc >> 62 << 40))
  PTX(r, "match.all.sync.b32 %0, %1, 0xffffffff;", "r"(b))
  TRUTH("match.all.sync.b64 %0|p, %1, 0xffffffff;", "l"(lb))
  REDUX("add.s32")
  REDUX("min.s32")
  REDUX("min.u32")
  REDUX("max.s32")
  REDUX("max.u32")
  REDUX("and.b32")
  REDUX("or.b32")
  REDUX("xor.b32")
  TRUTH("elect.sync _|p, 0xffffffff;", "r"(a))
  PTX(r, "{ .reg .pred q; setp.lt.s32 q, %1, 0; bar.red.popc.u32 %0, 0, q; }", "r"(c))
  TRUTH("setp.eq.u32 q, %1, 7; bar.red.or.pred p, 0, q;", "r"(b))
  TRUTH("setp.eq.u32 q, %1, 7; bar.red.and.pred p, 0, !q;", "r"(b))
}
