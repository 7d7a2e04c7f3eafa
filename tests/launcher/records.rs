use crate::sandbox::Sandbox;
use protocol::{Record, Way};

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
fn a_last_flag_without_its_value_is_the_compilers_error() {
    let mut sandbox = Sandbox::new();
    sandbox.project.write("a.cpp", "");
    let add = vec!["-O2".into()];
    sandbox.plan.flags.push(protocol::FlagChange {
        add,
        ..Default::default()
    });
    let output = sandbox.try_to_compile("g++ -c a.cpp -o");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("missing filename"),
        "{output:?}"
    );
    assert_eq!(sandbox.project.shell("ls"), "a.cpp");
}
