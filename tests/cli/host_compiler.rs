//! Which compiler takes the files without kernels, and what they share.

use crate::support::*;
use serde_json::json;

/// g++ has no such macro.
const NAMING_COMPILER: &str =
    "#ifdef __clang__\nconst char* by = \"made by clang\";\n#endif\nint host;\n";

fn is_clangs(run: &Run) -> bool {
    run.libraries()
        .values()
        .any(|library| holds(library, "made by clang"))
}

const ORDERS: &str = include_str!("../programs/orders.cpp");
const CLANG: [&str; 2] = ["--host-compiler", "clang"];

#[test]
fn the_default_build_is_the_program_that_setup_py_builds() {
    let bench = Bench::new();
    let prints = "import ctypes, glob, torch\n\
        ctypes.CDLL(glob.glob(__path__[0] + '/*.so')[0]).print_orders()";
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("orders.cpp", ORDERS),
        ("tiny/__init__.py", prints),
    ]);
    bench.shell("sed -i 's/\"-s\"/\"-fopenmp\"/' tiny/setup.py");
    let unasked = bench
        .build("tiny", &["--env", "TINY_CXX=-fopenmp"])
        .expect(0);
    assert!(unasked.lock().get("host_compiler").is_none());
    let script = ". /opt/dtk/env.sh; python -m zipfile -e dist/*.whl ours; \
        (cd ours; python -c 'import tiny')
        echo ---; cd tiny; \
            PYTORCH_ROCM_ARCH=gfx906 TINY_CXX=-fopenmp python setup.py build_ext --inplace >&2
        python -c 'import tiny'";
    let printed = bench.in_image(&[], script).expect(0).stdout;
    let (ours, of_setup_py) = printed.split_once("---\n").unwrap();
    assert_eq!((ours, ours.lines().count()), (of_setup_py, 4));
}

#[test]
fn clang_is_taken_when_asked_for_and_where_gcc_can_link_it() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL), ("host.cpp", NAMING_COMPILER)]);
    let asked = bench.build("tiny", &CLANG).expect(0);
    assert!(is_clangs(&asked) && asked.lock()["host_compiler"] == json!("clang"));
    assert!(!is_clangs(
        &bench
            .build("tiny", &[&CLANG[..], &["--env", "TINY_CXX=-flto"]].concat())
            .expect(0)
    ));
    assert!(!is_clangs(
        &bench.build("tiny", &["--host-compiler", "auto"]).expect(0)
    ));
}

#[test]
fn debug_information_is_kept_where_the_project_asks_for_it() {
    let bench = Bench::new();
    bench.write("tiny/a.cpp", "int host;\n");
    bench.compile_recipe(
        "$CXX -g -c a.cpp -o pythons.o; $CXX -c a.cpp -g -o projects.o; \
         CFLAGS=-g $CXX -g -c a.cpp -o users.o
        test \"$(grep -l debug_info *.o | xargs)\" = 'projects.o users.o'",
    );
    bench.build("tiny.toml", &CLANG).expect(0);
}

#[test]
fn bindings_with_other_includes_share_torchs_header_and_pybind11s_core() {
    let bench = Bench::new();
    let module = "struct Pair { int sum(int a, int b) { return a + b; } };
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
          module.def(\"twice\", [](at::Tensor x) { \
              TORCH_CHECK(x.dim() == 1, \"no vector\"); return x * 2; });
          module.def(\"call\", [](py::function callback) { return callback(); });
          py::class_<Pair>(module, \"Pair\").def(py::init<>()).def(\"sum\", &Pair::sum);
        }\n";
    let check = "import torch, unittest\n\
        from . import _ops\n\
        refused = unittest.TestCase().assertRaisesRegex
assert _ops.twice(torch.ones(2)).tolist() == [2, 2] and _ops.Pair().sum(2, 3) == 5
refused(RuntimeError, 'no vector', _ops.twice, torch.ones(2, 2))
refused(TypeError, 'incompatible function arguments', _ops.twice, 'text')
refused(ZeroDivisionError, 'division', _ops.call, lambda: 1 / 0)";
    let build = |includes: &str| {
        let binding = format!("{includes}\n{module}");
        bench.extension(&[
            ("kernel.cu", KERNEL),
            ("binding.cpp", &binding),
            ("tiny/__init__.py", check),
        ]);
        let run = bench.build("tiny.toml", &CLANG).expect(0);
        assert_eq!(run.report()["objects"]["with_precompiled_headers"], 1);
        assert_eq!(run.check("import")["result"], "pass");
        assert_eq!(bench.shell("find cache -name '*.pch' | wc -l"), "2");
        run
    };
    bench.recipe("[test]\nimport = ['tiny']");
    build("#include <torch/extension.h>");
    let second = build(
        "#include <Python.h>\n#include <vector>\n#include <ATen/ATen.h>\n#include <torch/torch.h>",
    );
    bench
        .run(&[
            "rebuild",
            second.wheel().to_str().unwrap(),
            "--source",
            "tiny",
        ])
        .expect(0);
}

#[test]
fn clang_keeps_openmp_on_torchs_threads() {
    let bench = Bench::new();
    let threads =
        "#include <ATen/Parallel.h>\nextern \"C\" int threads() { int seen[8] = {}, count = 0;
        at::parallel_for(0, 99, 1, [&](int64_t, int64_t) { seen[at::get_thread_num()] = 1; });
        for (int it : seen) count += it; return count; }";
    let reduction = "extern \"C\" int sum() { int total = 0;
        _Pragma(\"omp parallel for reduction(+ : total)\") \
        for (int i = 0; i < 100; i++) total += i;\n\
        return total; }";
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
    bench.recipe(
        "[build]\n\
         route = 'hip'\n\
         env.TINY_CXX = '-fopenmp -DAT_PARALLEL_OPENMP'\n\
         env.TINY_NVCC = '-fopenmp'\n\
         [test]\n\
         import = ['tiny']",
    );
    let run = bench.build("tiny.toml", &CLANG).expect(0);
    assert!(
        run.libraries()
            .values()
            .any(|library| holds(library, "Clang 17"))
    );
    bench
        .run(&["rebuild", run.wheel().to_str().unwrap(), "--source", "tiny"])
        .expect(0);
}

#[test]
fn an_openmp_region_shares_two_hundred_variables() {
    let bench = Bench::new();
    let each = |text: &str| {
        (1..=200)
            .map(|number| text.replace('#', &number.to_string()))
            .collect::<String>()
    };
    let (declared, doubled, added) = (each("int v# = #;"), each("v# *= 2;"), each(" + v#"));
    let wide = format!(
        "#include <omp.h>\n{NAMING_COMPILER}extern \"C\" int sum() {{ {declared}
        _Pragma(\"omp parallel\") if (omp_get_thread_num() == 0) {{ {doubled} }}\n\
        return 0 {added}; }}"
    );
    let check = "import ctypes, glob, torch\n\
        assert ctypes.CDLL(glob.glob(__path__[0] + '/*.so')[0]).sum() == 200 * 201";
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("host.cpp", &wide),
        ("tiny/__init__.py", check),
    ]);
    bench.shell("sed -i 's/\"-s\"/\"-fopenmp\"/' tiny/setup.py");
    bench.recipe("[build]\nenv.TINY_CXX = '-fopenmp'\n[test]\nimport = ['tiny']");
    let run = bench.build("tiny.toml", &CLANG).expect(0);
    assert!(is_clangs(&run));
    assert_eq!(run.check("import")["result"], "pass");
}
