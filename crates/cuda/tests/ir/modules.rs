use cuda::ir::{self, Options};

use crate::compiler::{OPTIONS, compile, compile_with, front_end, optimized};

#[test]
fn a_refused_call_stops_at_the_users_line_if_a_kernel_reaches_it() {
    let source = "__global__ void k(int* p) { if (*p) refused();\n\
                  else calls_refused(); }\n\
                  __device__ int unused() { return refused(); }";
    let stop = |at| format!("/user/a.cu:{at}: error: cannot keep CUDA's meaning: no \"such\" unit");
    assert_eq!(compile(source).stops, ["1:37", "2:6"].map(stop));
    let not_inlined = "#line 1 \"/layer/b.h\"\n\
        __attribute__((noinline)) DEVICE void far() { refused(); }\n\
        #line 5 \"/user/a.cu\"\n\
        __global__ void k() { far(); }";
    assert_eq!(compile(not_inlined).stops, [stop("5:23")]);
}

#[test]
fn only_the_users_own_code_is_surveyed() {
    let plain = "__global__ void k(int* p) { library_assembly(); asm volatile(\"\"); *p = 1; }";
    let plain = compile(plain).first;
    assert!(!plain.has_assembly && !plain.uses_lanes && !plain.needs_second_look);
    assert_eq!((plain.matrices, plain.empty_kernels), (vec![], vec![]));
    let found = compile(
        "DEVICE void f() { multiply(); }\n\
         #line 7 \"/user/中 文.cu\"\n\
         __global__ void empty(int* p) { (void)p; }\n\
         __global__ void k() { f(); __syncwarp(); asm(\"s_nop 0\"); }",
    )
    .first;
    assert!(found.has_assembly && found.uses_lanes);
    let places = [found.matrices, found.empty_kernels].concat();
    let places: Vec<String> = places.iter().map(ToString::to_string).collect();
    assert_eq!(places, ["/user/a.cu:1:19", "/user/中 文.cu:7:0"]);
}

#[test]
fn paths_stay_only_with_debug_information() {
    for body in [
        "for (int i = 0; i < *p; ++i) p[i] = 0;",
        "*p = float(*p) / 3;",
    ] {
        let source = format!("__global__ void k(int* p) {{ {body} }}");
        let stripped = compile(&source);
        assert!(!stripped.last_text.contains("a.cu") && !stripped.assembly.contains(".debug"));
        let keeping = Options {
            keeps_debug_info: true,
            ..OPTIONS
        };
        assert!(compile_with(&source, &keeping).assembly.contains("a.cu"));
    }
}

#[test]
fn no_damaged_module_causes_a_panic() {
    let front = front_end(
        "__global__ void k(int* p, volatile int* v, float f) {
           p[0] = p[1] << p[2] | p[1] >> (32 - p[2]) | int(f) | 1 << 40;
           for (bool on = true; on;) if (!atomicCAS(p, 0, 1)) { atomicExch(p, 0); on = false; }
           if (THREAD == 0) while (!*v);
           __syncthreads();
           switch (p[THREAD]) { case 0: __syncwarp(); break; case 1: *v = 1; __syncwarp(); }
           if (THREAD % 3) __syncthreads(); else calls_refused();
         }",
    );
    let second = optimized(&ir::before_optimizer(&front, &OPTIONS).text);
    let mut state = 906u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for round in 0..400 {
        let text = [&front, &second][round % 2];
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '(', '"', '!']).collect();
        for _ in 0..=below(40) {
            let other = [
                "",
                "中",
                "\n",
                "\"",
                "%",
                "[\n",
                "\\",
                words[below(words.len())],
            ];
            let at = below(words.len());
            words[at] = other[below(other.len() + 8).min(other.len() - 1)];
        }
        let damaged = words.concat();
        for stage in [ir::before_optimizer, ir::after_optimizer] {
            assert!(!stage(&damaged, &OPTIONS).text.is_empty());
        }
    }
}
