//! Which kernels take turns: those with waits, and with meetings in divergent code.
//! What they then compute is tested on the emulator.

use cuda::ir::Options;

use crate::compiler::{OPTIONS, compile, compile_with};

const BEFORE: &str = "#define S p[n] += __shfl_sync(~0u, n, 0)
    DEVICE int sum(int n) { return __shfl_sync(~0u, n, 0); }
    __attribute__((noinline)) DEVICE void far(int* p) { *p = 1; __syncthreads(); }
    __attribute__((noinline)) DEVICE int peek(volatile int* v) { return *v; }
    struct Cursor { int at; DEVICE void next() { at = (at + 1) % 64; } };
    struct Lock { int* word; };
#line 1";

/// A kernel on each line.
fn kernels(bodies: &[&str]) -> String {
    let kernel = |(at, body): (usize, &&str)| {
        let (parameters, body) = ("int* p, volatile int* v, int n", body.replace('\n', " "));
        format!("\nextern \"C\" __global__ void k{at}({parameters}) {{ int t = THREAD; {body} }}")
    };
    BEFORE.to_owned() + &bodies.iter().enumerate().map(kernel).collect::<String>()
}

/// `words` are in the reason of each. With none, no kernel takes turns.
fn assert_turns(words: Option<&str>, bodies: &[&str]) {
    let compiled = compile(&kernels(bodies));
    assert_eq!(compiled.stops, [""; 0]);
    let is_left_over = |it: &&str| it.contains("dcuforge.mark") || it.contains("dcuforge_turn");
    let mut code = compiled.assembly.lines().filter(|it| !it.contains("; %"));
    assert_eq!(code.find(is_left_over), None);
    let is_as_expected = |at: usize| {
        let mut takers = compiled.turn_takers.iter();
        match (words, takers.find(|it| it.name == format!("k{at}"))) {
            (Some(words), Some(it)) => it.reason.contains(words) && it.at.line == at + 1,
            (words, taker) => words.is_none() && taker.is_none(),
        }
    };
    let missed = Vec::from_iter(bodies.iter().zip(0..).filter(|it| !is_as_expected(it.1)));
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn a_wait_that_keeps_other_lanes_from_their_work_takes_turns() {
    let waits = [
        "while (atomicCAS(p, 0, 1));",
        "do {} while (atomicExch(p + n, 1) == 1);",
        "while (atomicCAS(((Lock*)p)->word, 0, 1));",
        "while (atomicCAS(p, p[t], 1) != p[t]);",
        "while (atomicAdd(p, 0) != n) __nanosleep(1);",
        "for (;;) { int seen = v[t]; if (seen) break; }",
        "int seen = *v; while (seen < t) seen = *v;",
        "while (load(p) < t);",
        "while (p[t] == 0) __threadfence();",
        "again: if (!v[t]) goto again;",
        "int ns = 8; while (!v[t]) { __nanosleep(ns); if (ns < 256) ns *= 2; }",
        "for (int i = 0; !v[t]; ++i) if (i > n) __builtin_trap();",
        "for (int i = 0; i < n; ++i) { while (!v[t + i]); p[i] = 1; }",
        "if (t == 0) while (!*v); else *v = 1; __syncthreads();",
        "if (t == 0) while (!*v);",
        "while (true) if (!atomicCAS(p, 0, 1)) { atomicExch(p, 0); break; }",
        "int tries = 0; while (!v[t] && tries < n) ++tries; p[1] = tries;",
        "long end = __builtin_readcyclecounter() + n;
         while (!v[t] && __builtin_readcyclecounter() < end);",
        "for (int i = 0; i < n;) if (v[t + i]) ++i;",
        "int i = t; while (!v[i]) i = (i + 1) % n;",
        "for (bool all = false; !all;) { all = true; for (int i = 0; i < t; ++i) all &= v[i]; }",
        "while (!peek(v + t));",
        "while (atomicAdd(p, -1) <= 0) atomicAdd(p, 1);",
        "int old; do old = *v; while (old == 0 || atomicCAS((int*)v, old, old - 1) != old);",
        "int old; do old = *v & ~1; while (atomicCAS((int*)v, old, old | 1) != old);",
        "while (atomicCAS(p + t, 0, 1)) t = (t + 1) % 8; atomicExch(p + t, 0);",
        "if (t < 32) while (__ballot_sync(~0u, !v[t]));",
        "__shared__ int seen[64]; if (t >= 32) do { if (t == 32) seen[n] = *v; __syncwarp(); }
         while (!seen[n]);",
        "wait_for(p + t);",
    ];
    let bodies = waits.map(|it| format!("{it} v[n + t] = 1;"));
    assert_turns(Some("may wait"), &bodies.each_ref().map(String::as_str));
}

#[test]
fn a_wait_that_holds_no_lane_up_is_left() {
    let waits = [
        "while (atomicCAS(p, 0, 1));",
        "while (!*v); p[t] = 1;",
        "if (t >= n) return; while (load(p) < n); p[t] = 1;",
        "if (t == 0) { while (load(p) != n); p[1] = 1; } __syncthreads(); p[t] = 1;",
        "if (t < n) { v[t] = 1; while (!v[t + n]); } __syncthreads(); p[t] = 1;",
        "for (int i = 0; i < n; ++i) { if (!t) while (*v < i); __syncthreads(); p[t] += i; }",
        "wait_for(p); p[t] = 1;",
    ];
    assert_turns(None, &waits);
    let hints = compile(&kernels(&waits))
        .assembly
        .matches("s_wakeup")
        .count();
    assert_eq!(hints, waits.len());
}

#[test]
fn a_loop_that_gets_on_by_itself_is_no_wait() {
    let loops = [
        "int old = p[t], e; do { e = old; old = atomicCAS(p + t, e, e + 1); } while (e != old);",
        "int old; do { old = *v; } while (atomicCAS((int*)v, old, old * t) != old);",
        "int old; do { old = *p; } while (old < t && atomicCAS(p, old, t) != old);",
        "for (int old = *p; old < t;) old = atomicCAS(p, old, t);",
        "int old = *p; while (!__atomic_compare_exchange_n(p, &old, old * t, true, 0, 0));",
        "while ((t = atomicExch(p, atomicExch(p, 0) + t)) != 0);",
        "while (atomicCAS(p + t, -1, 5) != -1) t = (t + 1) % 64;",
        "for (Cursor c{t}; atomicCAS(p + c.at, 0, t); c.next());",
        "for (int i; (i = atomicAdd(p, 1)) < n;) v[i] = 0;",
        "while (v[t] < n) p[atomicAdd((int*)v + t, 1)] = 0;",
        "for (int i = t; i < n && !*v; i += 64) if (p[i] == n) *v = 1;",
        "for (int i = t; i < n; ++i) __nanosleep(9);",
        "for (volatile int i = t; i < n; i = i + 1);",
        "while (v[t] != t) t = v[t];",
        "while (*v) { __syncthreads(); }",
        "for (int s = t; s; s >>= 1) v[n] += v[n + s];",
        "for (int i = 0; i < n; ++i) library_wait(p + i + t);",
    ];
    let bodies = loops.map(|it| format!("{it} v[n + t] = 1;"));
    let bodies = bodies.each_ref().map(String::as_str);
    assert_turns(None, &bodies);
    assert!(!compile(&kernels(&bodies)).assembly.contains("s_wakeup"));
}

#[test]
fn threads_that_may_come_to_a_meeting_apart_take_turns() {
    let branches = [
        "if (t & 1) S; else S, *v = 1;",
        "*p = t % 32 < 16 ? sum(1) + 1 : sum(2) * n;",
        "if (t < 5) S, *v = 1; if (t >= 5) S;",
        "if (t < 16) S; *v = 1; S;",
        "if ((ROW * n + t) % 32 == 0) { __syncwarp(); *v = 1; return; } *p = 1; __syncwarp();",
        "switch (t % 3) { case 0: break; case 1: S, *v = 1; break; default: S; }",
        "auto f = [&] { S; }; if (t & 1) f(), *v = 1; else *v = 2, f();",
        "if (t < n) S, *v = 1; else S;",
        "if (ROW) S, *v = 1; else S;",
        "unsigned m = p[t]; if (t & 1) __syncwarp(m), *v = 1; else *v = 2, __syncwarp(m);",
        "for (int i = 0; i < n; ++i) if (v[t + i]) S;",
        "for (int i = 0; i < n; ++i) {
           const int m = __ballot_sync(~0u, v[t]);
           if (t & 1) __syncwarp(m), *v = 1; else *v = 2, __syncwarp(m);
         }",
        "for (int i = 0; i < 2; ++i) if (v[t] == i)
           for (int m = ~0; (m = __ballot_sync(m, v[t + n])) >> t % 32 & 1;);",
        "__shared__ int s[32]; if (t & 1) { s[t] = n; return; } __syncwarp(); *p = s[t + 1];",
        "if (t < 32) { *v = 1; __syncthreads(); } else { __syncthreads(); *v = 2; }",
        "if (t < 64) { v[ROW] = 1; __syncthreads(); } else { __syncthreads(); *v = 2; }",
        "if (t / 32 % 2) far(p); else { __syncthreads(); *v = 2; }",
        "if (t >= n) { p[t] = 0; return; } __syncthreads(); *v = p[n];",
        "for (int i = t; i < n; i += 64) __syncthreads(); __syncthreads();",
    ];
    assert_turns(Some("to meet"), &branches);
}

#[test]
fn a_branch_by_a_warps_index_needs_turns_only_in_rows_that_are_not_whole_warps() {
    let branches = [
        "for (int i = 0; i < n; ++i) if (v[i + ROW]) S;",
        "if (t / 32 == 1) S, v[ROW] = 1; else S;",
        "for (int i = 0; i < n; ++i) if (v[i + (BLOCK * WIDTH + t) / 32]) S;",
        "if ((t + WIDTH * (ROW + n * BLOCK)) >> 5 == 1) S, *v = 1; else S;",
    ];
    assert_turns(Some("no multiple of 32"), &branches);
    let others = [
        "if ((t + WIDTH * BLOCK) / 16 == 1) S, *v = 1; else S;",
        "if ((t + n * BLOCK) / 32 == 1) S, *v = 1; else S;",
        "if ((t + 32 * p[t]) / 32 == 1) S, *v = 1; else S;",
    ];
    assert_turns(Some("threads that are to meet"), &others);
}

#[test]
fn a_branch_that_parts_no_meeting_is_left() {
    let branches = [
        "if (t / 32 == 1) S, *v = 1; else S;",
        "if (t / 32 < n) S, *v = 1; else S;",
        "if (t < 64) { *v = 1; __syncthreads(); } else { __syncthreads(); *v = 2; }",
        "if (n || BLOCK) { S; __syncthreads(); } else { __syncthreads(); S; }",
        "if (t >= n) return; if (*p) { S; __syncthreads(); } else { __syncthreads(); S; }",
        "if (t < 16) __syncwarp(0xffff); else if (t < 32) __syncwarp(0xffff0000);",
        "if (t < n) S; __syncthreads(); S;",
        "if (t & 1) S; else __syncwarp();",
        "for (int i = t; i < n; i += 64) { S; __syncthreads(); }",
        "for (int i = 0; i < n; ++i) if (i & 1) far(p); else __syncthreads();",
        "const bool has_row = p[t]; for (int i = 0; i < n; ++i) { if (has_row) S; *v = i; }",
        "for (int i = 0; i < n; ++i) if (__ballot_sync(~0u, v[t])) S;",
        "for (int i = 0; i < n; ++i) if (sum(v[t])) S;",
        "for (int i = 0; i < n; ++i) {
           const int x = v[t], m = __ballot_sync(~0u, x);
           if (x) p[t] = __shfl_sync(m, x, n);
         }",
        "for (int i = t; i < n; i += WIDTH) p[t] += p[i] * p[BLOCK];
         for (int s = WIDTH / 2; s > 0; s >>= 1) { if (t < s) p[t] += p[t + s]; __syncthreads(); }
         p[t] = 1;",
        "const int x = v[t], m = __ballot_sync(~0u, x); if (x) p[t] = __shfl_sync(m, x, n); S;",
        "if (v[t]) p[t] = __shfl_sync(dcuforge::layer::active_lanes(), t, n); S;",
        "library_branch(p);",
    ];
    assert_turns(None, &branches);
}

#[test]
fn what_cannot_take_turns_stops_at_its_line() {
    let recursive = "__device__ int down(int* p, int n) {
          while (atomicCAS(p, 0, 1));
          return n ? down(p, n - 1) * down(p + 1, n / 2) + atomicExch(p, 0) : 1;
        }
        __device__ void elsewhere();
        __global__ void recurs(int* p) { *p = down(p, *p); }
        __global__ void calls(int* p) { while (atomicCAS(p, 0, 1)); elsewhere(); }
        __device__ int deep(int n) { __syncthreads(); return n ? deep(n - 1) * deep(n / 2) : 1; }
        __global__ void parts(int* p) { *p = THREAD < 32 ? deep(*p) : 1 + deep(p[1]) / p[2]; }
        __global__ void keeps_together(int* p) { *p = deep(*p); }";
    let stops = compile(recursive).stops;
    let has = |line, words| {
        stops
            .iter()
            .any(|it| it.contains(line) && it.contains(words))
    };
    assert!(has("a.cu:2:", "recursive"), "{stops:?}");
    assert!(has("a.cu:7:", "cannot be inlined"), "{stops:?}");
    assert!(has("a.cu:9:", "cannot be inlined"), "{stops:?}");
    assert_eq!(stops.len(), 3, "{stops:?}");

    let source = kernels(&["while (!v[t]); *p = __builtin_amdgcn_ds_bpermute(0, t);"]);
    let stops = compile_with(
        &source,
        &Options {
            lanes: 64,
            ..OPTIONS
        },
    )
    .stops;
    assert!(stops[0].contains("all 64 lanes"), "{stops:?}");
}

#[test]
fn the_user_may_vouch_for_their_own_waits_and_meetings() {
    let source = kernels(&[
        "while (!v[t]); *p = 1;",
        "if (t & 1) S; else S, *v = 1;",
        "wait_for(p + t); *p = 1;",
    ]);
    let options = Options {
        trusts_sync: true,
        ..OPTIONS
    };
    let takers = compile_with(&source, &options).turn_takers;
    assert_eq!(Vec::from_iter(takers.iter().map(|it| &it.name)), ["k2"]);
}
