//! Precompiled headers, of a tiny header in torch's place.

use crate::sandbox::Sandbox;
use protocol::Way;

/// Returns the command line of a file that begins with that header.
fn with_torch(sandbox: &Sandbox) -> String {
    sandbox.outside.write(
        "toolchain/late/torch/all.h",
        "#pragma once\n#include <size.h>\n",
    );
    sandbox
        .outside
        .write("toolchain/late/size.h", "#define SIZE 1\n");
    sandbox
        .project
        .write("a.cpp", "#include <torch/all.h>\nint size = SIZE;\n");
    format!("g++ -I{0}/early -I{0}/late -c a.cpp", sandbox.plan.root)
}

#[test]
fn the_inputs_of_a_precompiled_header_count_too() {
    let sandbox = Sandbox::new();
    let line = with_torch(&sandbox);
    assert_eq!(sandbox.compile(&line).way, Way::Precompiled);
    assert_eq!(sandbox.compile(&line).way, Way::Reused);
    sandbox
        .outside
        .write("toolchain/early/size.h", "#define SIZE 2\n");
    assert_eq!(sandbox.compile(&line).way, Way::Precompiled);
    sandbox
        .project
        .shell(&format!("{line} -o plain.o; cmp a.o plain.o"));
}

#[test]
fn where_they_shape_the_object_no_failure_leads_to_a_plain_compile() {
    let mut sandbox = Sandbox::new();
    let line = with_torch(&sandbox);
    sandbox.plan.host_clang = Some(sandbox.outside.shell("command -v clang-19"));
    sandbox.plan.torch_first = true;
    // No cache can be made below a file.
    sandbox.plan.cache = Some(sandbox.outside.write("not-a-folder", ""));
    assert_eq!(
        sandbox.compile(&line).way,
        Way::Precompiled,
        "the sandbox has a cache of its own"
    );

    sandbox
        .outside
        .shell("rm -r work/own-cache; touch work/own-cache");
    sandbox.project.shell("rm a.o");
    let output = sandbox.try_to_compile(&line);
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("own-cache"),
        "{output:?}"
    );
    assert_eq!(
        (output.status.code(), sandbox.project.shell("ls")),
        (Some(1), "a.cpp".into())
    );
}

#[test]
fn a_kernel_file_whose_headers_are_all_precompiled_is_cached() {
    let sandbox = Sandbox::new();
    let clang = "clang-19 -xhip --offload-arch=gfx906 -nogpuinc -nogpulib";
    let line = with_torch(&sandbox).replace("g++", clang);
    assert_eq!(sandbox.compile(&line).way, Way::Precompiled);
    assert_eq!(sandbox.compile(&line).way, Way::Reused);
    sandbox
        .outside
        .write("toolchain/late/size.h", "#define SIZE 22\n");
    assert_eq!(sandbox.compile(&line).way, Way::Precompiled);
}
