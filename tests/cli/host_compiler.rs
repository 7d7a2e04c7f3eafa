//! Which compiler takes the files without kernels, and what they share.

use crate::support::*;
use serde_json::json;

/// g++ has no such macro.
const NAMING_COMPILER: &str = "#ifdef __clang__\nconst char* by = \"made by clang\";\n#endif\nint host;\n";

fn is_clangs(run: &Run) -> bool {
    run.libraries().values().any(|library| holds(library, "made by clang"))
}

#[test]
fn clang_is_the_default_unless_something_else_is_asked_for() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL), ("host.cpp", NAMING_COMPILER)]);
    let unasked = bench.build("tiny", &[]).expect(0);
    assert!(is_clangs(&unasked));
    assert_eq!([&unasked.lock()["host_compiler"], &unasked.lock()["torch_first"]], [&json!("clang"), &json!(true)]);
    for flags in [&["--plain"][..], &["--host-compiler", "toolchain"], &["--env", "CXX=g++"]] {
        let run = bench.build("tiny", flags).expect(0);
        assert!(!is_clangs(&run) && run.lock().get("host_compiler").is_none(), "{flags:?}");
    }
    assert!(!is_clangs(&bench.build("tiny", &["--env", "TINY_CXX=-flto"]).expect(0)), "g++ could not link that");
}

#[test]
fn a_lock_that_does_not_put_torch_first_is_rebuilt_without_precompiled_headers() {
    let bench = Bench::new();
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("host.cpp", &format!("#include <ATen/core/Reduction.h>\n{NAMING_COMPILER}")),
    ]);
    let wheel = bench.build("tiny", &[]).expect(0).wheel().display().to_string();
    let precompiled = || {
        let rebuilt = bench.run(&["rebuild", &wheel, "--source", "tiny", "--json"]).json();
        assert_eq!(rebuilt["inputs"], json!([]));
        rebuilt["builds"][0]["objects"]["with_precompiled_headers"].clone()
    };
    assert_eq!(precompiled(), 1);
    bench.shell(&format!(
        "python3 -m zipfile -e {wheel} old; cd old; sed -i 's/\"torch_first\": true/\"torch_first\": false/' */dcuforge-lock.json
        python3 -m zipfile -c {wheel} *"
    ));
    assert_eq!(precompiled(), 0);
}

#[test]
fn debug_information_is_kept_where_the_project_asks_for_it() {
    let bench = Bench::new();
    bench.write("tiny/a.cpp", "int host;\n");
    bench.compile_recipe(
        "$CXX -g -c a.cpp -o pythons.o; $CXX -c a.cpp -g -o projects.o; CFLAGS=-g $CXX -g -c a.cpp -o users.o
        test \"$(grep -l debug_info *.o | xargs)\" = 'projects.o users.o'",
    );
    bench.build("tiny.toml", &[]).expect(0);
}

#[test]
fn a_library_that_loads_only_with_gccs_host_code_is_built_with_that() {
    let bench = Bench::new();
    let leaning = "#ifdef __clang__\nextern int left_by_gcc;\nint* address = &left_by_gcc;\n#endif\n";
    bench.extension(&[("kernel.cu", KERNEL), ("host.cpp", leaning)]);
    let run = bench.run(&[&["build", "tiny", "--json"], &OPEN[..]].concat()).expect(0);
    assert!(run.stderr.contains("g++ is tried instead") && run.lock().get("host_compiler").is_none());
    bench.build("tiny", &["--host-compiler", "clang"]).refused(1, &["the check `load` failed"]);
}

#[test]
fn bindings_with_other_includes_share_torchs_header_and_pybind11s_core() {
    let bench = Bench::new();
    let module = "struct Pair { int sum(int a, int b) { return a + b; } };
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
          module.def(\"twice\", [](at::Tensor x) { TORCH_CHECK(x.dim() == 1, \"no vector\"); return x * 2; });
          module.def(\"call\", [](py::function callback) { return callback(); });
          py::class_<Pair>(module, \"Pair\").def(py::init<>()).def(\"sum\", &Pair::sum);
        }\n";
    let check = "import torch, unittest\nfrom . import _ops\nrefused = unittest.TestCase().assertRaisesRegex
assert _ops.twice(torch.ones(2)).tolist() == [2, 2] and _ops.Pair().sum(2, 3) == 5
refused(RuntimeError, 'no vector', _ops.twice, torch.ones(2, 2))
refused(TypeError, 'incompatible function arguments', _ops.twice, 'text')
refused(ZeroDivisionError, 'division', _ops.call, lambda: 1 / 0)";
    let build = |includes: &str| {
        let binding = format!("{includes}\n{module}");
        bench.extension(&[("kernel.cu", KERNEL), ("binding.cpp", &binding), ("tiny/__init__.py", check)]);
        let run = bench.build("tiny.toml", &[]).expect(0);
        assert_eq!(run.report()["objects"]["with_precompiled_headers"], 1);
        assert_eq!(run.check("import")["result"], "pass");
        assert_eq!(bench.shell("find cache -name '*.pch' | wc -l"), "2");
        run
    };
    bench.recipe("[test]\nimport = ['tiny']");
    build("#include <torch/extension.h>");
    let second = build("#include <Python.h>\n#include <vector>\n#include <ATen/ATen.h>\n#include <torch/torch.h>");
    bench.run(&["rebuild", second.wheel().to_str().unwrap(), "--source", "tiny"]).expect(0);
}

#[test]
fn clang_keeps_openmp_on_torchs_threads() {
    let bench = Bench::new();
    let threads = "#include <ATen/Parallel.h>\nextern \"C\" int threads() { int seen[8] = {}, count = 0;
        at::parallel_for(0, 99, 1, [&](int64_t, int64_t) { seen[at::get_thread_num()] = 1; });
        for (int it : seen) count += it; return count; }";
    let reduction = "extern \"C\" int sum() { int total = 0;
        _Pragma(\"omp parallel for reduction(+ : total)\") for (int i = 0; i < 100; i++) total += i;\nreturn total; }";
    let check = "import ctypes, glob, torch\nops = ctypes.CDLL(glob.glob(__path__[0] + '/*.so')[0])
torch.set_num_threads(3)\nassert (ops.threads(), ops.sum(), ops.wrong_loops()) == (3, 4950, 0)";
    let name = "const char* compiler = __VERSION__;";
    bench.extension(&[
        ("kernel.cu", include_str!("../programs/loops.cu")),
        ("a.cpp", &format!("{threads}{name}")),
        ("b.cpp", reduction),
        ("tiny/__init__.py", check),
    ]);
    bench.shell("sed -i 's/\"-s\"/\"-fopenmp\"/' tiny/setup.py");
    bench.recipe("[build]\nenv.TINY_CXX = '-fopenmp -DAT_PARALLEL_OPENMP'\nenv.TINY_NVCC = '-fopenmp'\n[test]\nimport = ['tiny']");
    let run = bench.build("tiny.toml", &[]).expect(0);
    assert!(run.libraries().values().any(|library| holds(library, "Clang 17")));
    bench.run(&["rebuild", run.wheel().to_str().unwrap(), "--source", "tiny"]).expect(0);
}

#[test]
fn an_openmp_region_shares_two_hundred_variables() {
    let bench = Bench::new();
    let each = |text: &str| (1..=200).map(|number| text.replace('#', &number.to_string())).collect::<String>();
    let (declared, doubled, added) = (each("int v# = #;"), each("v# *= 2;"), each(" + v#"));
    let wide = format!(
        "#include <omp.h>\n{NAMING_COMPILER}extern \"C\" int sum() {{ {declared}
        _Pragma(\"omp parallel\") if (omp_get_thread_num() == 0) {{ {doubled} }}\nreturn 0 {added}; }}"
    );
    let check =
        "import ctypes, glob, torch\nassert ctypes.CDLL(glob.glob(__path__[0] + '/*.so')[0]).sum() == 200 * 201";
    bench.extension(&[("kernel.cu", KERNEL), ("host.cpp", &wide), ("tiny/__init__.py", check)]);
    bench.shell("sed -i 's/\"-s\"/\"-fopenmp\"/' tiny/setup.py");
    bench.recipe("[build]\nenv.TINY_CXX = '-fopenmp'\n[test]\nimport = ['tiny']");
    let run = bench.build("tiny.toml", &[]).expect(0);
    assert!(is_clangs(&run));
    assert_eq!(run.check("import")["result"], "pass");
}
