//! The attempt loop, on small sources.

use crate::support::*;

const USES_THRUST: &str = include_str!("../../header-shims/rocm-thrust/proof.hip");
const USES_CUDA_HEADER: &str = include_str!("../../header-shims/cuda-runtime-headers/proof.hip");

#[test]
fn a_repaired_build_has_the_bytes_of_a_clean_one_and_is_remembered() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", USES_THRUST), ("plain.cu", KERNEL)]);
    let repaired = bench.build("tiny", &FACADE).expect(0);
    assert_eq!(repaired.kinds(), ["vector-type-redefinition"]);
    assert_eq!(repaired.fixes(), ["shim rocm-thrust"]);

    let clean = bench
        .build("tiny", &["--out", "clean", "--jobs", "1"])
        .expect(0);
    assert!(
        clean.fixes().is_empty(),
        "another environment borrows no fix"
    );
    assert!(clean.libraries() == repaired.libraries());

    bench.shell("rm -r cache/results");
    let again = bench.build("tiny", &FACADE).expect(0);
    assert_eq!(again.attempts().len(), 1);
    assert_eq!(again.report()["artifacts"], repaired.report()["artifacts"]);

    let forgetful = bench
        .build("tiny", &[&FACADE[..], &["--no-repair"]].concat())
        .expect(1);
    assert_eq!(forgetful.kinds(), ["vector-type-redefinition"]);
}

#[test]
fn a_cuda_header_in_the_source_itself_is_repaired() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", USES_CUDA_HEADER)]);
    let run = bench.build("tiny", &FACADE).expect(0);
    assert_eq!(
        run.kinds(),
        ["vector-type-redefinition", "cuda-header-missing"]
    );
    assert_eq!(
        run.fixes(),
        ["shim cuda-runtime-headers", "hide the CUDA facade"]
    );
    assert_eq!(run.attempts()[0]["trials"][0]["kept"], false);
}

#[test]
fn a_facade_named_by_a_flag_is_hidden() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", USES_THRUST)]);
    let run = bench
        .build("tiny", &["--env", "TINY_NVCC=-I /opt/dtk/cuda/include"])
        .expect(0);
    assert_eq!(run.fixes(), ["hide the CUDA facade"]);
}

#[test]
fn a_fix_that_compiles_with_a_facade_header_is_not_accepted() {
    let bench = Bench::new();
    let quiet_use = "#if __has_include(<sm_20_atomic_functions.h>)\n#include <nv/target>\n#endif\n";
    bench.extension(&[("a.cu", USES_THRUST), ("b.cu", quiet_use)]);
    let run = bench.build("tiny", &FACADE).expect(0);
    assert_eq!(run.fixes(), ["shim rocm-thrust", "hide the CUDA facade"]);
    assert!(
        run.stdout.contains("a HIP compile read CUDA's header"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_source_bug_stops_at_once() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", &KERNEL.replace("x[threadIdx.x]", "lenght"))]);
    let run = bench
        .build("tiny", &[])
        .refused(1, &["the source needs a change", "lenght"]);
    assert_eq!(
        (run.kinds(), run.attempts().len()),
        (vec!["other".to_string()], 1)
    );
    let log = std::fs::read_to_string(run.attempts()[0]["log"].as_str().unwrap()).unwrap();
    let line = run.attempts()[0]["findings"][0]["line"].as_u64().unwrap() as usize;
    assert!(log.lines().nth(line - 1).unwrap().contains("lenght"));
    bench.assert_nothing_left();
}

#[test]
fn the_limit_on_attempts_holds() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", USES_THRUST)]);
    let run = bench
        .build("tiny", &[&FACADE[..], &["--max-attempts", "1"]].concat())
        .refused(1, &["limit of attempts"]);
    assert_eq!(run.attempts().len(), 1);
}

#[test]
fn a_file_that_another_files_fix_has_mended_gets_none_of_its_own() {
    let bench = Bench::new();
    // The second file's error would otherwise be credited to the shim cuda-runtime-names.
    let shim = "format = 1\nforce-include = 'lab.h'\nrepairs = { kind = 'std-include-missing' }";
    bench.write("config/header-shims/lab/shim.toml", shim);
    bench.write(
        "config/header-shims/lab/include/lab.h",
        "#include <cfloat>\ninline int cudaLabVersion() { return 1; }\n",
    );
    // The second must fail sooner, since the first's failure would end it.
    let first = format!("#include <regex>\n{KERNEL}float most = FLT_MAX;\n");
    bench.extension(&[
        ("a.cu", &first),
        ("b.cpp", "int version() { return cudaLabVersion(); }\n"),
    ]);
    let run = bench.build("tiny", &["--jobs", "2"]).expect(0);
    assert_eq!(
        (run.kinds().len(), run.fixes()),
        (2, vec!["shim lab".to_string()])
    );
}
