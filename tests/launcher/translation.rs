//! The CUDA layer's translator in a compile. Only the preprocessor runs, so no HIP is needed.

use crate::sandbox::{CHECKOUT, Sandbox};
use protocol::{CudaLayer, Way};

const LINE: &str = "g++ -I include -E -P -MD -MF a.d src/a.cpp -o a.i";

/// Its Python leaves a line in the file `asked` each time that it starts.
fn with_layer() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.outside.shell(&format!(
        "mkdir work/shims; cp -r '{CHECKOUT}/cuda-layer' work/shims"
    ));
    // The real ones would need HIP's.
    sandbox
        .outside
        .shell("truncate -s 0 work/shims/cuda-layer/include/dcuforge/cuda/*.h");
    let folder = sandbox.outside.path("work/shims/cuda-layer");
    sandbox.plan.cuda_layer = Some(CudaLayer {
        folder,
        lanes: None,
        has_noundef: false,
    });
    sandbox.plan.python = sandbox.install("python", "echo once >> asked; exec python3 \"$@\"");
    sandbox.project.write("asked", "");
    sandbox
}

fn times_asked(sandbox: &Sandbox) -> String {
    sandbox.project.shell("wc -l < asked")
}

#[test]
fn copies_of_the_users_headers_are_translated_and_make_sees_the_originals() {
    let sandbox = with_layer();
    let source = "\u{feff}#include \"near.h\"\r\n#if 0\n # include <far.cuh>\n#endif\n";
    sandbox.project.write("src/a.cpp", source);
    sandbox.project.write(
        "src/near.h",
        "#pragma once\n#include \"../up.inl\"\n#include \"near.h\"\n",
    );
    for name in ["up.inl", "include/far.cuh", "include/unused.h"] {
        sandbox.project.write(name, "nv_bfloat16 value;\n");
    }
    sandbox.compile(LINE);
    assert_eq!(
        sandbox.project.shell("grep value a.i"),
        "dcuforge__nv_bfloat16 value;"
    );
    let listing = format!(
        "cd work/ported/*/*/{}; find * -type f | sort | xargs",
        sandbox.project.top
    );
    assert_eq!(
        sandbox.outside.shell(&listing),
        "include/far.cuh src/a.cpp src/near.h up.inl"
    );
    let rule = sandbox.project.shell("cat a.d");
    assert!(
        rule.contains(&format!(" {}", sandbox.project.path("src/near.h"))),
        "{rule}"
    );
    assert_eq!(sandbox.project.shell("cat up.inl"), "nv_bfloat16 value;");
}

#[test]
fn python_starts_only_for_cuda_source_that_it_has_not_seen() {
    let sandbox = with_layer();
    sandbox.project.write("src/a.cpp", "#include <own.h>\n");
    for (text, translated, times) in [
        ("int value;", "int value;", "0"),
        ("nv_bfloat16 value;", "dcuforge__nv_bfloat16 value;", "1"),
        ("nv_bfloat162 value;", "dcuforge__nv_bfloat162 value;", "2"),
        ("nv_bfloat16 value;", "dcuforge__nv_bfloat16 value;", "2"),
    ] {
        sandbox.project.write("include/own.h", text);
        sandbox.compile(LINE);
        assert_eq!(sandbox.project.shell("grep value a.i"), translated);
        assert_eq!(times_asked(&sandbox), times, "{text}");
    }
}

#[test]
fn an_answer_that_depends_on_other_files_is_asked_for_each_time() {
    let sandbox = with_layer();
    sandbox.project.write(
        "src/a.cpp",
        "int width(cudaDeviceProp it) { return it.warpSize; }\n",
    );
    sandbox.compile(LINE);
    sandbox.compile(LINE);
    assert_eq!(times_asked(&sandbox), "2");
}

#[test]
fn a_translator_that_fails_stops_the_compile() {
    let mut sandbox = with_layer();
    sandbox.plan.python = sandbox.install("broken", "read request; exit 1");
    sandbox.project.write("src/a.cpp", "nv_bfloat16 value;\n");
    let output = sandbox.try_to_compile(LINE);
    assert!(String::from_utf8_lossy(&output.stderr).contains("the CUDA layer failed on src/a.cpp"));
    assert!(!output.status.success());
    sandbox.project.shell("[ ! -e a.i ]");
}

#[test]
fn names_in_gbk_are_translated_cached_and_replayed_as_any_other() {
    let sandbox = with_layer();
    let launcher = sandbox
        .launcher("compile")
        .get_program()
        .display()
        .to_string();
    let in_folder = |script: &str| {
        let start = r"G=$'\xd6\xd0'; mkdir -p $G/$G; cd $G; export CPATH=$G";
        sandbox.project.shell(&format!("{start}; {script}"))
    };
    in_folder(r#"printf '#include "%s"\ntypedef int dcuforge__nv_bfloat16;' $G.h > $G/first.h"#);
    in_folder(r#"echo '#include "first.h"' > $G.cpp; echo 'nv_bfloat16 one = VALUE;' >> $G.cpp"#);
    for (value, way) in [(1, Way::Compiled), (1, Way::Reused), (2, Way::Compiled)] {
        in_folder(&format!(
            "echo '#define VALUE {value}' > $G/$G.h; rm -f $G.o $G.d"
        ));
        in_folder(&format!(
            "{launcher} compile g++ -I$G -MD -MF $G.d -c $G.cpp"
        ));
        assert_eq!(sandbox.read_last_record().way, way);
        in_folder(&format!(
            "objdump -sj .data $G.o | grep -q ' 0{value}000000'"
        ));
        in_folder("LC_ALL=C grep -qF $PWD/$G/$G.h $G.d");
    }
    in_folder("rm $G.o");
    sandbox
        .outside
        .output_of(sandbox.launcher("replay").arg(sandbox.last_record()));
    in_folder("[ -f $G.o ]");
}
