//! HIP programs and libraries.

use crate::support::*;

const PROGRAM: &str =
    "#include <hip/hip_runtime.h>\n__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
int main() { twice<<<1, 1>>>(nullptr); }\n";

fn listing(bench: &Bench, run: &Run) -> String {
    bench.shell(&format!(
        "tar tf '{}' | cut -d/ -f2-",
        run.wheel().display()
    ))
}

#[test]
fn the_two_programs_build_and_say_that_no_card_ran_them() {
    let bench = Bench::new();
    let run = bench
        .build("vector-add", &["sgemm", "--emit", "asm"])
        .expect(0);
    assert_eq!(run.check("gpu-code")["detail"], "gfx906 in 1 of 1 binaries");
    let assembly = run.report()["artifacts"][1]["path"]
        .as_str()
        .unwrap()
        .to_string();
    assert!(
        std::fs::read_to_string(&assembly)
            .unwrap()
            .contains(";;#ASMSTART\n\tv_add_f32")
    );
    let kernel = |file: &str| {
        let inspection = bench.run(&["inspect", file, "--json"]).expect(0).json();
        inspection["libraries"][0]["code_objects"][0]["kernels"][0].clone()
    };
    assert_eq!(kernel(&assembly), kernel(run.wheel().to_str().unwrap()));
    assert!(kernel(&assembly)["occupancy"].as_u64().unwrap() >= 8);
    assert_eq!(run.stderr.matches("not run on a card").count(), 2);

    let said = bench
        .in_image(
            &[],
            ". /opt/dtk/env.sh; tar xf dist/sgemm*.tar.gz; sgemm-*/bin/sgemm",
        )
        .expect(0);
    assert!((said.stdout + &said.stderr).contains("no card"));
    let doctor = bench.run(&[&["doctor", "--run"], &OPEN[..]].concat());
    assert!(
        doctor.code != 0
            && doctor
                .stdout
                .matches("built, and not run on a card")
                .count()
                == 2,
        "{}",
        doctor.stdout
    );
}

#[test]
fn a_cmake_hip_project_with_a_header_fault_is_repaired_and_rebuilds() {
    let bench = Bench::new();
    bench.write(
        "app/main.hip",
        format!("#include <cuda_runtime.h>\n{PROGRAM}"),
    );
    let lists =
        "cmake_minimum_required(VERSION 3.21)\r\nproject(app VERSION 1.2 LANGUAGES CXX HIP)\r
add_executable(app main.hip)\r\ninstall(TARGETS app)\r\n";
    bench.write("app/CMakeLists.txt", lists);
    let run = bench.build("app", &[]).expect(0);
    assert_eq!(
        (run.kinds(), run.fixes()),
        (
            vec!["cuda-header-missing".into()],
            vec!["shim cuda-runtime-headers".into()]
        )
    );
    assert!(listing(&bench, &run).contains("bin/app\n"));
    let rebuilt = bench
        .run(&[
            "rebuild",
            run.wheel().to_str().unwrap(),
            "--source",
            "app",
            "--json",
        ])
        .expect(0);
    assert_eq!(rebuilt.json()["identical"], true);
}

#[test]
fn a_makefile_gets_the_target_that_was_asked_for() {
    let bench = Bench::new();
    bench.write("app/main.hip", PROGRAM);
    bench.write(
        "app/Makefile",
        "HIPCC = /opt/rocm/bin/hipcc\napp: main.hip\n\t$(HIPCC) --offload-arch=gfx908 $< -o $@\n",
    );
    let run = bench.build("app", &[]).expect(0);
    assert_eq!(run.check("gpu-code")["detail"], "gfx906 in 1 of 1 binaries");
    assert_eq!(bench.files_in("app").len(), 2);
}

#[test]
fn the_copied_rocblas_sample_has_its_header_repaired_and_its_allocator_named() {
    let bench = Bench::new();
    let sample = "#include \"rocblas.h\"\n\
        int main() {\n  rocblas_handle handle;\n  rocblas_create_handle(&handle);
  void* data;\n  rocblas_malloc(&data, 4);\n  rocblas_free(data);\n}\n";
    bench.write("sample.cpp", sample);
    let run = bench.build("sample.cpp", &[]).expect(1);
    assert_eq!(
        run.kinds(),
        ["rocm-header-missing", "rocblas-allocator-missing"]
    );
    assert!(run.stderr.contains("hipMalloc and hipFree"));

    let cured = sample
        .replace("rocblas_malloc", "hipMalloc")
        .replace("rocblas_free", "hipFree");
    bench.write(
        "sample.cpp",
        format!("#include <hip/hip_runtime_api.h>\n{cured}"),
    );
    let mut fixes = bench.build("sample.cpp", &[]).expect(0).fixes();
    fixes.sort();
    assert_eq!(fixes, ["link rocblas", "shim rocm-moved-headers"]);
}

#[test]
fn a_recipe_finds_what_it_needs_first_and_needs_no_card() {
    let bench = Bench::new();
    let head = "format = 1\nartifact = 'archive'\ngpu-code = false\n";
    bench.write("z/z.c", "int answer(void) { return 41; }\n");
    bench.write("headers/zlib.h", "int answer(void);\n");
    bench.write(
        "42.patch",
        "--- a/z.c\n\
         +++ b/z.c\n\
         @@ -1 +1 @@\n\
         -int answer(void) { return 41; }\n\
         +int answer(void) { return 42; }\n",
    );
    let library = "name = 'z'\nsource = { path = 'z', patches = ['42.patch'] }
        extra-source = [{ path = 'headers', folder = 'include' }]
        build.steps = ['mkdir -p $PREFIX/lib; cp -r include $PREFIX; \
            $CC -shared z.c -o $PREFIX/lib/libz.so']";
    bench.write("z.toml", format!("{head}{library}"));
    bench.write(
        "user/main.c",
        "#include <stdio.h>\n#include <zlib.h>\nint main(void) { printf(\"%d\\n\", answer()); }\n",
    );
    let program = "name = 'user'\n\
        needs = ['z.toml']\n\
        source.path = 'user'\n\
        test.check = [{ name = 'sum', run = 'user' }]
        build.steps = ['mkdir -p $PREFIX/bin; $CC main.c -lz -o $PREFIX/bin/user']";
    bench.write("user.toml", format!("{head}{program}"));
    let builds = bench
        .run(&["build", "user.toml", "--toolchain", "open", "--json"])
        .expect(0)
        .json()["builds"]
        .clone();
    assert_eq!(
        (&builds[0]["recipe"], &builds[1]["checks"][2]["detail"]),
        (&"z".into(), &"42".into())
    );
    let archive = builds[1]["artifacts"][0]["path"].as_str().unwrap();
    assert!(!bench.shell(&format!("tar tf {archive}")).contains("libz"));
    bench
        .run(&["rebuild", archive, "--source", "user"])
        .expect(0);

    bench.write("z.toml", format!("{head}needs = ['user.toml']\n{library}"));
    bench
        .build("user.toml", &[])
        .refused(2, &["user → z → user"]);
}

#[test]
fn a_rocblas_library_tells_tuned_from_fallback_and_none_and_names_a_true_relative() {
    let bench = Bench::bare();
    bench.write("empty.hip", "");
    bench.shell(&format!(
        "mkdir -p rocm/lib/rocblas/library; cp {CHECKOUT}/tests/cli/occupancy.hip some.hip
        make() {{ clang-19 -x hip -O1 -nogpuinc -nogpulib --cuda-device-only \
            --no-gpu-bundle-output --offload-arch=$1 $2.hip -o rocm/lib/rocblas/library/$3; }}
        make gfx1030 some TensileLibrary_gfx1030.co; \
            make gfx906 some Kernels.so-000-gfx906-xnack-.hsaco
        make gfx908 empty TensileLibrary_gfx908.co"
    ));
    let report = bench.run(&["inspect", "rocm", "--json"]).expect(0).json();
    let expected = serde_json::json!({"gfx1030": "tuned", "gfx906": "fallback", "gfx908": "none"});
    assert_eq!(report["rocblas"]["targets"], expected);
    let said = |card| {
        bench
            .run(&["inspect", "rocm", "--gpu", card])
            .expect(1)
            .stdout
    };
    assert!(said("RX 6700 XT").contains("HSA_OVERRIDE_GFX_VERSION=10.3.0"));
    assert!(said("780M").contains("kernels must be built for gfx1103"));

    // In MessagePack, a map of one entry: first cut off, and then whole.
    for index in ["TensileLibrary_lazy_gfx1030.dat", "TensileLibrary.dat"] {
        let path = format!("rocm/lib/rocblas/library/{index}");
        bench.write(&path, b"\x81\xa1a");
        assert!(said("gfx1030").contains(&format!("{index} is missing or damaged")));
        bench.write(&path, b"\x81\xa1a\x01");
        bench
            .run(&["inspect", "rocm", "--gpu", "gfx1030"])
            .expect(0);
    }
}
