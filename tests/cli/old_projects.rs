//! Sources that were written for torch 1.x.

use crate::support::*;

#[test]
fn an_error_names_the_users_own_file_and_line() {
    let bench = Bench::new();
    bench.write(
        "tiny/cuda/sum.cuh",
        "#pragma once\n__global__ void sum(float* x) {\n  *x = mistyped;\n}\n",
    );
    bench.extension(&[("kernel.cu", "#include \"cuda/sum.cuh\"\n")]);
    for route in ["cuda", "hip"] {
        let run = bench.build("tiny", &["--route", route]).refused(
            1,
            &["cuda/sum.cuh:3:8: error: use of undeclared identifier"],
        );
        assert_eq!(
            run.attempts()[0]["findings"][0]["include_chain"],
            serde_json::json!(["kernel.cu", "cuda/sum.cuh"])
        );
    }
}

#[test]
fn removed_names_are_edited_to_their_successors() {
    let bench = Bench::bare().with_toolchain(HIP_6);
    bench.write(
        "tiny/old.cpp",
        include_str!("../programs/removed_names.cpp"),
    );
    bench.compile_recipe("$CXX $TORCH -fsyntax-only old.cpp");
    assert_eq!(bench.build("tiny.toml", &[]).expect(0).fixes().len(), 3);
}

/// The expected values are torch's own products, on the CPU.
#[test]
fn thcs_blas_calls_multiply_by_columns() {
    let bench = Bench::with_emulator();
    bench.write("thc_blas.cpp", include_str!("../programs/thc_blas.cpp"));
    bench.write("thc_blas.py", include_str!("../programs/thc_blas.py"));
    let run = bench
        .run(&[
            "run",
            "--emulate",
            "--toolchain",
            "open",
            "--",
            "python",
            "thc_blas.py",
        ])
        .expect(0);
    assert_eq!(run.stdout, "all agree\n");
}
