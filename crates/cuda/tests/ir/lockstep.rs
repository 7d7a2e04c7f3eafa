//! Lanes that pass values through memory, with no `__syncwarp`.

use cuda::ir;

use crate::compiler::{OPTIONS, compile, front_end};

const BEFORE: &str = "
    struct View { int *shared, *global; };
    DEVICE void put(int* at, int value) { *at = value; }
    DEVICE int* next(int* at) { return at + 1; }
    DEVICE void sync_if(bool holds) { if (holds) __syncthreads(); }";

fn kernel(body: &str) -> String {
    format!(
        "{BEFORE} extern \"C\" __global__ void k(int* p, volatile int* v, int n) {{
           __shared__ int s[256], other[256];
           extern __shared__ int dynamic[], same[];
           int t = THREAD;
           {body}
         }}"
    )
}

/// Those that leave values in registers, and those that do not.
fn barriers_added(body: &str) -> [usize; 2] {
    let before = front_end(&kernel(body));
    let after = ir::before_optimizer(&before, &OPTIONS).text;
    let count = |text: &str| {
        text.matches("call void @llvm.amdgcn.wave.barrier()")
            .count()
    };
    let light = after.matches("barrier() inaccessiblememonly").count();
    [light, count(&after) - count(&before) - light]
}

fn assert_each_gets(expected: [usize; 2], bodies: &[&str]) {
    for body in bodies {
        assert_eq!(barriers_added(body), expected, "{body}");
    }
}

/// The kernel's accesses to shared memory, without their operands.
fn accesses(body: &str) -> Vec<String> {
    let assembly = compile(&kernel(body)).assembly;
    let opcodes = assembly
        .lines()
        .filter_map(|it| it.split_whitespace().next());
    let kinds = opcodes.filter_map(|it| it.strip_prefix("ds_")?.split('_').next());
    kinds.map(String::from).collect()
}

#[test]
fn an_access_between_two_like_tests_is_not_copied() {
    let pooled = "if (t % 4 == 0) s[t / 4] = 0;
                  atomicAdd(s + t / 4, n);
                  if (t % 4 == 0) p[t] = s[t / 4];";
    assert_eq!(accesses(pooled), ["write", "add", "read"]);
}

#[test]
fn nor_is_a_global_atomic_after_a_branch_or_a_collective() {
    let bodies = [
        "if (t == 0) *p = 0; atomicAdd(p, t); if (t == 0) p[1] = *p;",
        "atomicAdd(p + __shfl_sync(~0u, t, n), t);",
    ];
    assert_each_gets([1, 0], &bodies);
}

#[test]
fn a_leaders_store_stays_behind_those_of_all_lanes() {
    assert_eq!(barriers_added("s[t] = 0; if (t == 0) s[n] = 1;"), [1, 0]);
}

#[test]
fn a_load_stays_behind_another_lanes_store() {
    for body in [
        "if (t == 0) dynamic[0] = n; p[t] = dynamic[0];",
        "if (t == 0) s[1] = n; if (t != 0) p[t] = s[1];",
        "s[t] = p[t] / n; p[t] = s[t + 1];",
    ] {
        assert_eq!(accesses(body), ["write", "read"], "{body}");
    }
}

#[test]
fn lanes_reread_where_the_outermost_branch_ends() {
    let bodies = [
        "if (t < 8) { if (t < n) s[t] = 1; else s[t] = 2; } *p = s[0];",
        "if (t == 0) { if (n) return; *s = 1; } *p = *s;",
        "switch (t) { case 0: *s = 1; break; case 1: put(s, 2); } *p = *s;",
        "if (t == 0) *dynamic = 1; *p = *same;",
        "if (t == 0) *s = 1; sync_if(n); *p = *s;",
    ];
    assert_each_gets([0, 1], &bodies);
}

#[test]
fn a_loop_gets_its_barrier_at_the_end() {
    let bodies = [
        "for (int i = t; i < n; i += 32) if (p[i]) s[i] = 1; *p = s[0];",
        "for (int i = 0; i < n; ++i) for (int j = 0; j < t; ++j) *p += s[j]; s[t] = 0;",
        "while (t < n && s[t]) ++t; s[t] = 0;",
    ];
    assert_each_gets([1, 0], &bodies);
}

#[test]
fn after_a_volatile_or_atomic_write_other_values_stay_in_registers() {
    let bodies = [
        "if (t == 0) *v = 1; p[t] = *v;",
        "if (t < n) atomicAdd(s, 1); *p = *s;",
    ];
    assert_each_gets([1, 0], &bodies);
}

#[test]
fn a_pointer_is_followed_to_shared_memory() {
    let stores = [
        "int* at = n ? s + t : p; *at = 1;",
        "put(next(s + t), 1);",
        "View view{s + t, p}; *view.shared = 1;",
        "View constant{s, nullptr}; constant.shared[t] = 1;",
        "int* at = s + t; [&] { *at = 1; }();",
        "int* both[] = {p, s + t}; *both[n] = 1;",
        "*(int*)((unsigned long)(s + t) & ~15ul) = 1;",
        "((View*)s)[t] = *(View*)p;",
    ];
    for store in stores {
        assert_eq!(
            barriers_added(&format!("{store} n = *s;")),
            [1, 0],
            "{store}"
        );
    }
}

#[test]
fn code_that_passes_nothing_unsynchronized_is_left() {
    let bodies = [
        "if (t < n) s[t] = p[t]; __syncthreads(); if (t < n) p[t] = s[n - t];",
        "for (int d = n; d; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); }",
        "if (t < n) s[t] = 1; *p = other[t];",
        "View view{s + t, p}; if (t < n) *view.global = 1; n = *view.shared;",
        "for (int i = t; i < n; i += 64) if (p[i]) atomicAdd(p, 1);",
        "for (int i = t; i < n; i += 64) if (p[i]) s[i] = 1;",
    ];
    assert_each_gets([0, 0], &bodies);
}
