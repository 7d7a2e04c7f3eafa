use crate::sandbox::Sandbox;
use protocol::{Record, Way};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

const GBK_NAME: &[u8] = b"\xba\xcb.h";

#[test]
fn a_replay_runs_the_recorded_call_under_the_new_plan() {
    let mut sandbox = Sandbox::new();
    sandbox
        .project
        .write("a.cpp", "#ifdef FIXED\n#warning fixed\n#endif\n");
    let first = sandbox.compile("g++ -c a.cpp");
    assert_eq!(first.folder, sandbox.project.top);
    assert_eq!(
        (first.source.as_deref(), &first.output[..]),
        (Some("a.cpp"), "")
    );

    sandbox.plan.leading_flags.push("-DFIXED".into());
    let printed = sandbox
        .outside
        .output_of(sandbox.launcher("replay").arg(sandbox.last_record()));
    let again: Record = serde_json::from_str(&printed).unwrap();
    assert_eq!(again.command, first.command);
    assert!(again.output.contains("#warning fixed"), "{}", again.output);
}

#[test]
fn the_cache_gives_back_the_file_that_was_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.project.write("a.cpp", "int a;");
    for spelling in ["-o b.o", "-ob.o", "--output=b.o"] {
        let line = format!("g++ -c a.cpp {spelling}");
        sandbox.project.write("a.o", "another object");
        sandbox.compile(&line);
        let compiled = sandbox.read("b.o");
        sandbox.project.shell("rm b.o");
        assert_eq!(sandbox.compile(&line).way, Way::Reused, "{spelling}");
        assert_eq!(sandbox.read("b.o"), compiled);
    }
}

#[test]
fn a_compiler_that_is_missing_or_killed_ends_as_under_a_shell() {
    let sandbox = Sandbox::new();
    sandbox.project.write("a.cpp", "");
    let killed = sandbox.install("killed", "kill -9 $$");
    for (compiler, code, words) in [
        ("no-such-g++", 127, "cannot run no-such-g++"),
        (&killed, 137, "Killed"),
    ] {
        let output = sandbox.try_to_compile(&format!("{compiler} -c a.cpp"));
        assert_eq!(output.status.code(), Some(code));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
}

#[test]
fn a_header_whose_name_is_not_utf8_compiles_and_is_never_stale() {
    let sandbox = Sandbox::new();
    sandbox
        .project
        .write("a.cpp", [b"#include \"", GBK_NAME, b"\"\n"].concat());
    let header = std::path::Path::new(&sandbox.project.top).join(OsStr::from_bytes(GBK_NAME));
    for name in ["first", "second"] {
        std::fs::write(&header, format!("int {name} = 1;")).unwrap();
        sandbox.compile("g++ -c a.cpp");
        assert!(sandbox.project.shell("nm a.o").ends_with(name));
    }
}

#[test]
fn a_variable_that_is_not_utf8_reaches_the_compiler_unless_it_could_shape_the_object() {
    let sandbox = Sandbox::new();
    sandbox.project.write("a.cpp", "");
    let compiler = sandbox.install("g++", "printf %s \"$NOTE\" > note");
    let with = |name| {
        let mut launcher = sandbox.launcher("compile");
        launcher
            .args([&compiler, "-c", "a.cpp"])
            .env(name, OsStr::from_bytes(GBK_NAME));
        String::from_utf8(launcher.output().unwrap().stderr).unwrap()
    };
    assert_eq!(with("NOTE"), "");
    assert_eq!(sandbox.read("note"), GBK_NAME);
    assert!(with("CPATH").contains("the value of CPATH is not UTF-8"));
}
