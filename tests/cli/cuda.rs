//! Unchanged CUDA source gives what an NVIDIA card gave, on the emulated card,
//! or stops at its line. See tests/cuda.

use crate::support::derived::Derived;
use crate::support::recorded::{self, IN_OPEN, assert_probes_agree};
use crate::support::*;
use regex::Regex;
use serde_json::Value;
use std::collections::BTreeMap;

fn bench_with(folder: &str) -> Bench {
    let bench = Bench::with_emulator();
    bench.shell(&format!("cp -rL {CHECKOUT}/tests/cuda/{folder} ."));
    bench
}

fn text_of(bench: &Bench, name: &str) -> String {
    std::fs::read_to_string(bench.path(name)).unwrap()
}

fn log_of(run: &Run) -> String {
    std::fs::read_to_string(run.attempts().last().unwrap()["log"].as_str().unwrap()).unwrap()
}

#[test]
fn ordinary_programs_print_what_they_print_on_cuda() {
    recorded::assert_agree_through_nvcc(&Bench::with_emulator(), &IN_OPEN, &recorded::programs());
}

/// tests/full runs every program so.
#[test]
fn a_single_file_finds_the_flags_and_libraries_that_it_needs() {
    let mut programs = recorded::programs();
    let needs = ["<omp.h>", "<cuda/pipeline>", "using cub::"];
    programs.retain(|program| needs.iter().any(|it| program.source.contains(it)));
    assert!(programs.len() >= needs.len());
    recorded::assert_agree_as_single_files(&Bench::with_emulator(), &IN_OPEN, &programs);
}

#[test]
fn a_program_that_is_rewritten_with_the_same_meaning_prints_the_same() {
    rewrites::assert_right_or_stopped(&Bench::with_emulator(), 36);
}

/// tests/full runs all 500.
#[test]
fn generated_kernels_compute_what_they_compute_on_cuda() {
    generated::assert_right_or_stopped(&Bench::with_emulator(), 50);
}

/// tests/full runs them on a whole HIP 7.
#[test]
fn the_programs_compile_against_the_headers_of_hip_7() {
    let bench = Bench::with_hip_6();
    bench.shell(&format!(
        "mkdir image; cd image; {CHECKOUT}/tests/support/hip_7_headers.sh; rm -r apt unpacked"
    ));
    let replace = "RUN cd /opt/dtk; rm -r hip/include/hip include/hipcub include/rocprim \
        include/thrust\n\
        COPY include/hip /opt/dtk/hip/include/hip\n\
        COPY include/hipcub /opt/dtk/include/hipcub\n\
        COPY include/rocprim /opt/dtk/include/rocprim\n\
        COPY include/thrust /opt/dtk/include/thrust\n\
        ENV PATH=/opt/dtk/bin:$PATH";
    let image = Derived::from(&bench, "dcuforge/open-hip6.2:latest", "hip7", replace);
    let mut rules = String::from("all:\n");
    for program in recorded::programs() {
        program.write_to(&program.name, &bench);
        let (name, command) = (&program.name, program.nvcc_command());
        rules += &format!("all: {name}/main.o\n{name}/main.o:\n\tcd {name} && {command} -c -w\n");
    }
    bench.write("Makefile", rules);
    let place = ["--gpu", "Z100L", "--image", &image.0];
    let make = ["--", "make", "--keep-going", "--silent", "--jobs=2"];
    bench.run(&[&["run"], &place[..], &make].concat()).expect(0);
    let objects = bench.shell("ls */main.o");
    assert_eq!(objects.lines().count(), recorded::programs().len());
}

#[test]
fn each_function_and_instruction_gives_the_recorded_values() {
    assert_probes_agree(&Bench::with_emulator());
}

#[test]
fn what_cannot_keep_its_meaning_stops_at_its_line() {
    let bench = bench_with("stops");
    let steps = "for file in *.cu; do hipcc -O2 -c $file || true; done; exit 1";
    bench.write(
        "stops.toml",
        format!(
            "format = 1\n\
             name = 'stops'\n\
             artifact = 'archive'\n\
             source.path = 'stops'\n\
             build.steps = ['{steps}']"
        ),
    );
    let run = bench
        .build("stops.toml", &[])
        .refused(1, &["the source needs a change"]);
    assert!(
        ["inline-ptx", "untranslatable-cuda"]
            .iter()
            .all(|kind| run.kinds().contains(&kind.to_string()))
    );

    let log = log_of(&run);
    let stop =
        Regex::new(r"(?m)^(\w+\.cu:\d+):\d+: error: cannot keep CUDA's meaning: (.*)").unwrap();
    let mut stops: BTreeMap<_, _> = stop
        .captures_iter(&log)
        .map(|it| (it[1].to_string(), it[2].to_string()))
        .collect();
    for file in bench.files_in("stops") {
        for (index, line) in text_of(&bench, &format!("stops/{file}"))
            .lines()
            .enumerate()
        {
            let Some((_, words)) = line.split_once("// stops: ") else {
                continue;
            };
            let reason = stops
                .remove(&format!("{file}:{}", index + 1))
                .unwrap_or_default();
            assert!(reason.contains(words), "{file}: {line}\n{log}");
        }
    }
    assert_eq!(stops, BTreeMap::new());
}

/// The values follow from CUDA's definition of a shuffle: lanes 0 and 16 swap, from either side.
#[test]
fn a_kernel_that_takes_turns_is_named_with_its_cause_and_its_cost() {
    let bench = Bench::with_emulator();
    let program = "__global__ void swap(int limit) {
          int got = threadIdx.x;
          if (threadIdx.x < limit) got = __shfl_xor_sync(0xffffffff, got + 100, 16) * 2;
          else got = __shfl_xor_sync(0xffffffff, got + 200, 16) * 3;
          if (threadIdx.x == 0) printf(\"%d\\n\", got);
        }
        __global__ void plain(int* out) { *out = __shfl_xor_sync(0xffffffff, *out, 16); }
        int main() { for (int limit : {32, 16}) swap<<<1, 64>>>(limit), cudaDeviceSynchronize(); }";
    bench.write("swap.cu", program);
    let built = bench.build("swap.cu", &[]).expect(0);
    let warning = &built.report()["warnings"][0];
    let places = warning["places"].as_array().unwrap();
    assert_eq!((&warning["kind"], places.len()), (&"turns".into(), 1));
    let told = Regex::new(r"^swap: .* at swap.cu:3; \d+ places to pause, \d+ values to keep$");
    assert!(
        told.unwrap().is_match(places[0]["text"].as_str().unwrap()),
        "{warning}"
    );
    let archive = built.wheel().display().to_string();
    assert_eq!(bench.emulate(&archive, &[]).expect(0).stdout, "232\n432\n");
}

#[test]
fn with_rdc_a_wait_stops_the_link_only_if_another_file_calls_it() {
    let bench = Bench::with_emulator();
    let locking = "__device__ void add(int* cells) {
          while (atomicCAS(cells, 0, 1)) {}
          *(volatile int*)(cells + 1) += 1, __threadfence(), atomicExch(cells, 0);
        }
        __global__ void here(int* cells) { add(cells); }
        int main() {
          int* cells;
          cudaMallocManaged(&cells, 8), cudaMemset(cells, 0, 8);
          here<<<1, 96>>>(cells), cudaDeviceSynchronize();
          return cells[1] != 96;
        }";
    bench.write("lock.cu", locking);
    let caller = "__device__ void add(int*); __global__ void there(int* cells) { add(cells); }";
    bench.write("other.cu", caller);
    let steps = "nvcc -rdc=true lock.cu -o alone && ./alone && ! nvcc -rdc=true lock.cu other.cu";
    let command = [
        &["run", "--emulate"],
        &IN_OPEN[..],
        &["--", "sh", "-c", steps],
    ];
    let said = bench.run(&command.concat()).expect(0).stderr;
    let stop = Regex::new(r"lock.cu:2:\d+: error: cannot keep CUDA's meaning: a thread may wait");
    assert!(stop.unwrap().is_match(&said), "{said}");
}

/// PTX's manual gives the values: thread 37 is lane 5 of the second warp.
#[test]
fn clangs_own_functions_for_ptx_registers_count_32_lanes() {
    let bench = Bench::with_emulator();
    let values = ["laneid", "lanemask_lt", "warpsize", "tid_x"]
        .map(|it| format!("__nvvm_read_ptx_sreg_{it}()"))
        .join(", ");
    let kernel = format!(
        "__global__ void tell() {{ if (threadIdx.x == 37) printf(\"%d %d %d %d\\n\", {values}); }}"
    );
    bench.write(
        "a.cu",
        format!(
            "#include <cstdio>\n\
             {kernel}\n\
             int main() {{ tell<<<1, 64>>>(); cudaDeviceSynchronize(); }}"
        ),
    );
    assert_eq!(bench.emulate("a.cu", &[]).expect(0).stdout, "5 31 32 37\n");
}

fn lock_of(bench: &Bench, run: &Run) -> Value {
    let text = bench.shell(&format!(
        "tar -xOf '{}' --wildcards '*/dcuforge-lock.json'",
        run.wheel().display()
    ));
    serde_json::from_str(&text).unwrap()
}

/// Its header is saved as Windows does, and one of its sources is made by a step.
#[test]
fn a_makefiles_sources_are_translated_shown_locked_and_rebuilt() {
    let bench = Bench::with_emulator();
    let header = concat!(
        "__device__ inline unsigned lane() {\n",
        "  unsigned id;\n",
        "  asm(\"mov.u32 %0, %%tid.x;\"\n",
        "      : \"=r\"(id));\n",
        "  return id;\n",
        "}\n",
    );
    bench.write(
        "widths/lane.cuh",
        format!("\u{feff}{}", header.replace('\n', "\r\n")),
    );
    let kernel = "#include \"lane.cuh\"\n\
        __global__ void tell() { \
            if (threadIdx.x == 40) printf(\"%u %d\\n\", lane(), warpSize); }\n";
    bench.write(
        "widths/tell.in",
        format!("{kernel}void launch() {{ tell<<<1, 64>>>(); }}\n"),
    );
    bench.write(
        "widths/main.cu",
        "void launch();\nint main() { launch(); return cudaDeviceSynchronize(); }\n",
    );
    bench.write(
        "widths/Makefile",
        "widths:\n\tcp tell.in tell.cu\n\thipcc main.cu tell.cu -o widths\n",
    );

    let diff = Regex::new(r"\+\+\+ \S*lane.cuh\n@@ -3 \+3 @@\n- *asm.*tid.x.*\n\+ *do ").unwrap();
    for (flags, width, printed) in [
        (&[][..], 32, "40 32\n"),
        (&["--lanes", "64"], 64, "40 64\n"),
    ] {
        let run = bench.build("widths", flags).expect(0);
        let archive = run.wheel().display().to_string();
        assert_eq!(bench.emulate(&archive, &[]).expect(0).stdout, printed);
        assert_eq!(
            (
                run.report()["lanes"]["width"].clone(),
                lock_of(&bench, &run)["lanes"].clone()
            ),
            (width.into(), width.into())
        );
        assert_eq!(
            (
                &run.report()["ptx"][0]["file"],
                &run.report()["ptx"][0]["line"]
            ),
            (&"lane.cuh".into(), &3.into())
        );
        assert!(
            run.stderr.contains("Inline PTX was translated on 1 line"),
            "{}",
            run.stderr
        );
        assert!(diff.is_match(&log_of(&run)), "{}", log_of(&run));
        assert!(
            bench
                .run(&["rebuild", &archive, "--source", "widths"])
                .expect(0)
                .stdout
                .contains("identical")
        );
    }
    bench.shell("sed -i s/tid.x/laneid/ widths/lane.cuh");
    let wide = bench.build("widths", &["--lanes", "64"]);
    wide.refused(1, &["lane.cuh:3:", "%laneid is for warps of 32 lanes"]);
}

#[test]
fn matrix_products_come_with_a_warning() {
    let warnings = bench_with("programs")
        .build("programs/wmma.cu", &[])
        .expect(0)
        .report()["warnings"]
        .clone();
    assert_eq!(
        (&warnings[0]["kind"], &warnings[0]["places"][0]["line"]),
        (&"tensor-cores".into(), &17.into())
    );
}

/// The run must have listed its launches.
fn instructions_of(kernel: &str, run: &Run) -> f64 {
    let line = Regex::new(&format!(r"{kernel} ran (\d+) instructions")).unwrap();
    line.captures(&run.stderr).unwrap()[1].parse().unwrap()
}

#[test]
#[expect(
    clippy::print_stdout,
    reason = "docs/reference/figures.md has these figures"
)]
fn turns_add_at_most_a_twentieth_where_only_a_warps_index_decides() {
    let bench = bench_with("turns");
    let listing = ["--env", "DCUFORGE_EMULATOR_LIST_LAUNCHES=true"];
    let trusting = [listing, ["--env", "DCUFORGE_TRUST_SYNC=1"]].concat();
    let runs = [&listing[..], &trusting].map(|it| bench.emulate("turns/costs.cu", it).expect(0));
    let counts = |kernel| runs.each_ref().map(|run| instructions_of(kernel, run));
    for kernel in ["row_of_a_warp", "barriers_together", "barriers_apart"] {
        println!("{kernel}: {:?} with turns and without", counts(kernel));
    }
    println!("passes: {}", instructions_of("passes", &runs[0]));
    let [with_turns, without] = counts("row_of_a_warp");
    assert!(with_turns > without && with_turns <= without * 1.05);
}

#[test]
#[expect(
    clippy::print_stdout,
    reason = "docs/reference/figures.md has these figures"
)]
fn the_layer_adds_at_most_a_tenth_to_the_instructions() {
    let run = bench_with("overhead")
        .emulate(
            "overhead",
            &["--env", "DCUFORGE_EMULATOR_LIST_LAUNCHES=true"],
        )
        .expect(0);
    let count = |kernel: String| instructions_of(&kernel, &run);
    for job in ["reduction", "vote", "scan"] {
        let (by_layer, by_hand) = (count(format!("layer_{job}")), count(format!("hip_{job}")));
        println!("{job}: {by_layer} instructions against {by_hand}");
        assert!(
            by_layer <= by_hand * 1.1,
            "{job}: {by_layer} against {by_hand}"
        );
    }
}
