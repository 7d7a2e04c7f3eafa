//! The results are those of tests/cuda/programs/open-*.txt, or follow the same rule.

use crate::compiler::compile;

/// The optimizer works the claims out, since it knows the arguments.
fn assert_all_hold(parameters: &str, arguments: &str, claims: &[&str]) {
    let tests = claims.iter().map(|it| format!("if (!({it})) refused();\n"));
    let compiled = compile(&format!(
        "template <class T> using Pair = T __attribute__((ext_vector_type(2))); \
         DEVICE void f({parameters}) {{ {} }} __global__ void k() {{ f({arguments}); refused(); }}",
        tests.collect::<String>()
    ));
    // The last call shows that the optimizer has met nothing undefined before it.
    let lines: Vec<&str> = compiled
        .stops
        .iter()
        .filter_map(|it| it.split(':').nth(1))
        .collect();
    assert_eq!(lines, [(claims.len() + 1).to_string()]);
}

#[test]
fn a_shift_by_the_width_or_more_moves_all_bits_out() {
    let claims = [
        "w << n == 0 && w >> n == 0 && w << (n - 1) == 0x80000000",
        "int(w) >> n == -1 && int(w / 2) >> n == 0",
        "w << -n == 0",
        "long(w) << 2 * n == 0 && long(w) << n == 0x965331c500000000",
        "long(w) << (1l << n | 4) == 0x965331c50",
        "__int128(w) << 4 * n == 0",
        "(Pair<unsigned>(w) << Pair<unsigned>(n)).y == 0",
        "(w << (n + 4) | w >> (32 - (n + 4))) == 0x65331c59",
        "(w << (n - 32) | w >> (32 - (n - 32))) == w",
        "(w << n | (w + 1) >> (32 - n)) == w + 1",
    ];
    assert_all_hold("unsigned w, int n", "0x965331c5, 32", &claims);
}

#[test]
fn a_cast_saturates_at_32_or_64_bits() {
    let claims = [
        "int(big) == 0x7fffffff && unsigned(-big) == 0 && long(big) == 0x7fffffffffffffff",
        "int(nan) == 0 && unsigned(double(nan)) == 0x80000000 && short(double(nan)) == 0",
        "(unsigned long)nan == 1ul << 63",
        "short(big) == -1 && short(-big) == 0 && (unsigned char)(300.f) == 0x2c",
        "int(1e20f) == 0x7fffffff",
        "int(_Float16(big)) == 0x7fffffff",
        "__builtin_convertvector(Pair<float>(nan), Pair<long>).y == 1ul << 63",
    ];
    assert_all_hold(
        "float big, float nan",
        "1e20f, __builtin_nanf(\"\")",
        &claims,
    );
}

#[test]
fn what_needs_no_test_gets_none() {
    let compiled = compile(
        "__global__ void k(unsigned* p, float* f, long* q) {
           p += THREAD, f += THREAD;
           p[0] = p[1] << (p[2] & 31) | p[3] >> 7 | library_shift(p[4], p[5]) | int(f[0]);
           q[THREAD] = library_cast(f[1]);
         }",
    );
    assert!(compiled.assembly.contains("v_cvt_i32_f32"));
    assert!(
        !compiled.assembly.contains("v_cmp"),
        "{}",
        compiled.assembly
    );
}

#[test]
fn a_constant_without_a_value_stops_only_if_it_is_used() {
    let compiled = compile(
        "template <int N> DEVICE unsigned low() { return (1u << N) - 1; }
         template <int N> DEVICE unsigned safe() { unsigned m = 1u << N; return N < 32 ? m : 0; }
         __global__ void k(unsigned* p) { p[0] = low<32>() + safe<32>(); }
         __global__ void j(unsigned* p) { p[0] = p[1] ? p[2] : 1u << 40; }",
    );
    let [first, second] = &compiled.stops[..] else {
        panic!("{:?}", compiled.stops);
    };
    assert!(
        first.starts_with("/user/a.cu:1:") && first.contains("no value"),
        "{first}"
    );
    assert!(second.starts_with("/user/a.cu:4:"), "{second}");
}
