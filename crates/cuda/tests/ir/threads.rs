//! Waits, and meetings in divergent code.

use cuda::ir::Options;

use crate::compiler::{OPTIONS, compile, compile_with};

const BEFORE: &str = "#define S p[n] += __shfl_sync(~0u, n, 0)
    DEVICE int sum(int n) { return __shfl_sync(~0u, n, 0); }
    __attribute__((noinline)) DEVICE void far(int* p) { *p = 1; __syncthreads(); }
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

fn assert_each_stops(words: &str, bodies: &[&str]) {
    let stops = compile(&kernels(bodies)).stops;
    let stops_at = |line: usize| {
        let place = format!("/user/a.cu:{line}:");
        stops
            .iter()
            .any(|it| it.starts_with(&place) && it.contains(words))
    };
    let missed = Vec::from_iter(bodies.iter().zip(1..).filter(|it| !stops_at(it.1)));
    assert!(missed.is_empty(), "{missed:#?}\n{stops:#?}");
}

fn assert_each_builds(traps: bool, bodies: &[&str]) {
    let compiled = compile(&kernels(bodies));
    assert_eq!(compiled.stops, [""; 0]);
    assert!(!compiled.assembly.contains("dcuforge.mark"));
    for (at, body) in bodies.iter().enumerate() {
        let code = compiled
            .assembly
            .split_once(&format!("\nk{at}:"))
            .unwrap()
            .1;
        let code = code.split_once(".Lfunc_end").unwrap().0;
        assert_eq!(code.contains("s_trap"), traps, "{body}");
    }
}

#[test]
fn a_wait_for_another_thread_stops() {
    let waits = [
        "while (atomicCAS(p, 0, 1));",
        "do {} while (atomicExch(p + n, 1) == 1);",
        "while (atomicCAS(((Lock*)p)->word, 0, 1)); v[0] += 1; atomicExch(((Lock*)p)->word, 0);",
        "while (atomicAdd(p, 0) != n) __nanosleep(1);",
        "for (;;) { int seen = v[n]; if (seen) break; }",
        "int seen = *v; while (seen < n) seen = *v;",
        "while (load(p) < n);",
        "while (*p == 0) __threadfence();",
        "again: if (!*v) goto again;",
        "int ns = 8; while (!*v) { __nanosleep(ns); if (ns < 256) ns *= 2; }",
        "for (int i = 0; !*v; ++i) if (i > n) __builtin_trap();",
        "for (int i = 0; i < n; ++i) { while (!v[i]); p[i] = 1; }",
        "if (t < 8) { while (!*v); *v = 2; } __syncthreads();",
        "if (t % 32 == 0) { while (!*v); *v = 2; } __syncthreads();",
        "if (t == 0) while (!*v); else *v = 1; __syncthreads();",
        "if (t == 0) while (!*v); p[t] = 1; __syncthreads();",
        "while (true) if (!atomicCAS(p, 0, 1)) { atomicExch(p, 0); break; }",
    ];
    assert_each_stops("waits here for another", &waits);
}

#[test]
fn a_loop_that_holds_no_lane_up_is_left() {
    let loops = [
        "if (t == 0) { while (load(p) != n); p[1] = 1; } __syncthreads();",
        "if (t == n && BLOCK > 0) { while (atomicCAS(p, 0, 1)); *p = 0; } __syncthreads();",
        "if (t < n) { v[t] = 1; while (!v[n]); } __syncthreads();",
        "if (t == 1) *v = 1; if (t == 0) while (!*v); __syncthreads();",
        "for (int i = 0; i < n; ++i) { if (!t) while (*v < i); __syncthreads(); p[t] += i; }",
        "bool on = true; do { if (!atomicCAS(p, 0, 1)) { atomicExch(p, 0); on = 0; } } while (on);",
        "for (bool done = false; !done;) if (atomicExch(p + t % 2, 1) == 0) {
           for (int i = 0; i < n; ++i) v[i] += 1;
           done = true, atomicExch(p + t % 2, 0);
         }",
        "int old = *p, e; do { e = old; old = atomicCAS(p, e, e + 1); } while (e != old);",
        "int old; do { old = *v; } while (atomicCAS(p, old, old * 2) != old);",
        "int old; do { old = *p; } while (old < n && atomicCAS(p, old, n) != old);",
        "while ((n = atomicExch(p, atomicExch(p, 0) + n)) != 0);",
        "while (atomicCAS(p + n, -1, 5) != -1) n = (n + 1) % 64;",
        "for (Cursor c{t}; atomicCAS(p + c.at, 0, t); c.next());",
        "for (int i; (i = atomicAdd(p, 1)) < n;) v[i] = 0;",
        "while (*v < n) p[atomicAdd((int*)v, 1)] = 0;",
        "for (int i = t; !*v; i += 64) if (p[i] == n) *v = 1;",
        "for (int i = 0; i < n; ++i) if (*v) break;",
        "for (int i = 0; i < n; ++i) __nanosleep(9);",
        "for (volatile int i = 0; i < n; i = i + 1);",
        "long end = __builtin_readcyclecounter() + n;
         while (!*v && __builtin_readcyclecounter() < end);",
        "while (v[n] != n) n = v[n];",
        "while (*v) { __syncthreads(); }",
        "for (int s = 16; s; s >>= 1) v[n] += v[n + s];",
        "for (int i = 0; i < n; ++i) library_wait(p + i);",
    ];
    assert_each_builds(false, &loops);
}

#[test]
fn a_meeting_from_two_sides_stops_where_the_index_parts_them() {
    let lanes = [
        "if (t & 1) S; else S, *v = 1;",
        "*p = t % 32 < 16 ? sum(1) + 1 : sum(2) * n;",
        "if (t < 5) S, *v = 1; if (t >= 5) S;",
        "if ((ROW * n + t) % 32 == 0) { __syncwarp(); *v = 1; return; } *p = 1; __syncwarp();",
        "switch (t % 3) { case 0: break; case 1: S, *v = 1; break; default: S; }",
        "auto f = [&] { S; }; if (t & 1) f(), *v = 1; else *v = 2, f();",
    ];
    assert_each_stops("a warp's lanes are to meet", &lanes);
    let threads = [
        "if (t < 32) { *v = 1; __syncthreads(); } else { __syncthreads(); *v = 2; }",
        "if (t / 32 % 2) far(p); else { __syncthreads(); *v = 2; }",
    ];
    assert_each_stops("a block's threads are to meet", &threads);
    assert_each_stops("only some threads arrive", &["if (t < 64) arrive();"]);
}

#[test]
fn where_only_a_run_can_tell_the_kernel_checks() {
    let branches = [
        "if (t < n) S, *v = 1; else S;",
        "int x = p[t]; if (x < 5) S, *v = 1; if (x >= 5) S;",
        "if (ROW) S, *v = 1; else S;",
        "if (p[t] > 0) { __syncwarp(); *v = 1; return; } *p = 1; __syncwarp();",
        "switch (ROW) { case 0: S, *v = 1; break; case 1: S; }",
        "unsigned m = p[t]; if (t & 1) __syncwarp(m), *v = 1; else *v = 2, __syncwarp(m);",
        "if (t < 80) { *v = 1; __syncthreads(); } else { __syncthreads(); *v = 2; }",
        "int x = 0; if (p[t]) x = *v; if (x) x = sum(n) * 3; else x = sum(1) / n; *p = x;",
        "for (int i = 0; i < n; ++i) if (p[t + i] || *v) S, *v = 1; else S;",
    ];
    assert_each_builds(true, &branches);
}

#[test]
fn a_branch_that_parts_no_meeting_is_left() {
    let branches = [
        "if (t / 32 == 1) S, *v = 1; else S;",
        "if (t / 32 < n) S, *v = 1; else S;",
        "if (t < 64) { *v = 1; __syncthreads(); } else { __syncthreads(); *v = 2; }",
        "if (n || BLOCK) { S; __syncthreads(); } else { __syncthreads(); S; }",
        "if (t >= n) return; if (*p) { S; __syncthreads(); } else { __syncthreads(); S; }",
        "if (t < 16) __syncwarp(0xffff); else __syncwarp(0xffff0000);",
        "if (t < 16) S; if (t < 8) S;",
        "if (t < 16) { S; if (*v) return; } S;",
        "if (t & 1) S; else __syncwarp();",
        "for (int i = t; i < n; i += 64) { if (v[i]) return; __syncthreads(); } __syncthreads();",
        "for (int i = 0; i < n; ++i) if (i & 1) far(p); else __syncthreads();",
        "if (BLOCK < n) arrive();",
        "library_branch(p);",
    ];
    assert_each_builds(false, &branches);
}

#[test]
fn the_user_may_vouch_for_waits_and_meetings() {
    let source = kernels(&["while (!*v);", "if (t & 1) S; else S, *v = 1;"]);
    let compiled = compile_with(
        &source,
        &Options {
            trusts_sync: true,
            ..OPTIONS
        },
    );
    assert!(compiled.stops.is_empty() && !compiled.assembly.contains("s_trap"));
}
