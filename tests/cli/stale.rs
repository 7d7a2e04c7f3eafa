//! No old output, cached object, remembered fix or resolved package wins over what the
//! source says now.

use crate::support::marks::{prints_version, rule_for};
use crate::support::*;

const PRINTS_VALUE: &str = "const char* value = VALUE;\nint main() {}\n";
const USES_WIDTH: &str = "int width = lab_width;\n#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)
const char* value = \"MARK=\" TEXT(lab_width);\nint main() {}\n";
const COMPILE: &str = "$CXX -c main.cpp -o $PREFIX/main.o";

fn value(mark: &str) -> String {
    format!("#define VALUE \"MARK={mark}\"\n")
}

fn widen(bench: &Bench, width: u32) {
    bench.write(
        "config/rules/lab.toml",
        rule_for(
            "lab_width",
            &format!("fix.flags.add = ['-Dlab_width={width}']"),
        ),
    );
}

#[test]
fn make_sees_which_file_is_newer_in_a_folder_an_archive_and_a_bundle() {
    let bench = Bench::new();
    bench.steps_recipe("make; tar cf $PREFIX/times.tar made; cp made $PREFIX", "");
    bench.write("p/Makefile", "made: input\n\tcp input made\n");
    bench.write("p/input", "MARK=input");
    bench.write("p/made", "MARK=made");
    bench.shell("touch -d '2 days ago' p/input; touch -d '1 day ago' p/made");
    let current = bench.build("p.toml", &[]).expect(0);
    assert_eq!(current.mark(), "made");
    bench.shell(
        "touch -d '9 days ago' p/Makefile; touch -d '8 days ago' p/input; \
         touch -d '7 days ago' p/made",
    );
    assert_eq!(
        bench.build("p.toml", &[]).expect(0).report()["artifacts"],
        current.report()["artifacts"]
    );

    bench.shell("touch p/input; tar cf p.tar p");
    assert_eq!(bench.build("p.toml", &[]).expect(0).mark(), "input");
    assert_eq!(
        bench
            .build("p.toml", &["--source", "p.tar"])
            .expect(0)
            .mark(),
        "input"
    );
    bench
        .run(&[&["bundle", "p.toml", "--out", "bundle"], &OPEN[..]].concat())
        .expect(0);
    assert_eq!(bench.build("bundle", &[]).expect(0).mark(), "input");
}

#[test]
fn times_are_no_input_where_nothing_compares_them() {
    let bench = Bench::new();
    bench.steps_recipe("cp a b $PREFIX", "");
    bench.shell("mkdir p/docs; touch p/a p/docs/Makefile; touch -d '1 day ago' p/b");
    bench.build("p.toml", &[]).expect(0);
    bench.shell("touch p/b");
    assert_eq!(
        bench.build("p.toml", &[]).expect(0).report()["status"],
        "cached"
    );
}

#[test]
fn what_a_compiler_left_in_the_checkout_is_made_again() {
    let bench = Bench::new();
    bench.steps_recipe(
        "make main.o; cp main.o $PREFIX; [ ! -e build/lib ]; [ ! -e other ]",
        "",
    );
    bench.write("p/main.cpp", value("old") + PRINTS_VALUE);
    bench.shell(
        "cd p; c++ -c main.cpp; sed -i s/old/new/ main.cpp; touch -d tomorrow main.o
        mkdir -p build/lib other; touch setup.py build/lib/gone.py other/CMakeCache.txt",
    );
    assert_eq!(bench.build("p.toml", &[]).expect(0).mark(), "new");
}

#[test]
fn a_header_counts_behind_the_projects_precompiled_one_and_outside_the_tree() {
    let forced = "$CXX -x c++-header all.h; $CXX -include all.h -c main.cpp -o $PREFIX/main.o";
    let included = "mkdir pch; $CXX -x c++-header all.h -o pch/all.h.gch; \
        $CXX -Ipch -I. -c other.cpp -o $PREFIX/other.o";
    let outside =
        "cp -a all.h /tmp/copy.h; $CXX -include /tmp/copy.h -c main.cpp -o $PREFIX/outside.o";
    let bench = Bench::new();
    bench.steps_recipe(&[included, forced, outside].join("\n"), "");
    bench.write("p/main.cpp", PRINTS_VALUE);
    bench.write("p/other.cpp", format!("#include <all.h>\n{PRINTS_VALUE}"));
    for mark in ["32", "64"] {
        bench.write("p/all.h", value(mark));
        assert_eq!(bench.build("p.toml", &[]).expect(0).mark(), mark);
    }
}

#[test]
fn on_the_host_a_header_counts_whose_size_and_time_stay() {
    let bench = Bench::new();
    bench.steps_recipe("$CXX -include /tmp/lab.h -c main.cpp -o $PREFIX/main.o", "");
    bench.write("p/main.cpp", PRINTS_VALUE);
    let script = "for mark in 32 64; do echo \"#define VALUE \\\"MARK=$mark\\\"\" > /tmp/lab.h; \
        touch -d 2020-02-02 /tmp/lab.h
        dcuforge build p.toml --engine host --json -q > report; done; cat report";
    assert_eq!(bench.in_image(&[], script).expect(0).mark(), "64");
}

#[test]
fn a_remembered_fix_goes_with_its_rule_and_with_its_need() {
    let bench = Bench::new();
    bench.steps_recipe(COMPILE, "");
    bench.write("p/main.cpp", USES_WIDTH);
    for width in [32, 64] {
        widen(&bench, width);
        assert_eq!(
            bench.build("p.toml", &[]).expect(0).mark(),
            width.to_string()
        );
    }
    bench.write("p/main.cpp", format!("{USES_WIDTH}int more;\n"));
    let still_needed = bench.build("p.toml", &[]).expect(0);
    assert_eq!(
        (still_needed.mark(), still_needed.attempts().len()),
        ("64".into(), 1)
    );

    bench.write("p/main.cpp", format!("{USES_WIDTH}int typo = lenght;\n"));
    assert_eq!(
        bench
            .build("p.toml", &[])
            .refused(1, &["lenght"])
            .attempts()
            .len(),
        1
    );

    // Under the remembered flag this source is an error.
    for mended in [
        USES_WIDTH.replace("= lab_width", "= 1"),
        format!("int lab_width;\n{USES_WIDTH}"),
    ] {
        bench.write("p/main.cpp", USES_WIDTH);
        bench.build("p.toml", &[]).expect(0);
        bench.write("p/main.cpp", mended);
        let run = bench.build("p.toml", &["--max-attempts", "1"]).expect(0);
        assert_eq!((run.mark(), run.fixes()), ("lab_width".into(), vec![]));
    }
}

#[test]
fn in_a_users_command_a_fix_goes_once_a_header_has_mended_its_error() {
    let bench = Bench::new();
    widen(&bench, 32);
    bench.write("main.hip", format!("#include \"own.h\"\n{USES_WIDTH}"));
    for (header, mark) in [
        ("", "32"),
        ("#ifndef lab_width\n#define lab_width 7\n#endif\n", "7"),
    ] {
        bench.write("own.h", header);
        bench
            .run(&[&["run"], &OPEN[..], &["--", "hipcc", "-c", "main.hip"]].concat())
            .expect(0);
        assert_eq!(
            bench.shell("grep -ao 'MARK=[0-9]*' main.o | sort -u"),
            format!("MARK={mark}")
        );
    }
}

/// tests/runtime/test_stale.py has the other kinds of input.
#[test]
fn in_a_users_command_new_headers_and_embedded_files_count_in_every_mounted_folder() {
    let bench = Bench::new();
    let extra = "#if __has_include(<extra.h>)\n#include <extra.h>\n#endif\n";
    bench.write(
        "work/main.cpp",
        format!("#include \"value.h\"\n{extra}{PRINTS_VALUE}"),
    );
    bench.write("work/embeds.cpp", r#"asm(".incbin \"../outside/data\"");"#);
    bench.write("outside/value.h", value("first"));
    bench.write("outside/data", "MARK=old");
    let marks = || {
        let script = "$CXX -I../outside -c main.cpp; $CXX -c embeds.cpp; \
            grep -aho 'MARK=[a-z]*' *.o | xargs";
        let outside = bench.text_path("outside");
        let mut command = bench.command(
            &[
                &["run"],
                &OPEN[..],
                &["--mount", &outside, "--", "bash", "-ec", script],
            ]
            .concat(),
        );
        Run::from(command.current_dir(bench.path("work")).output().unwrap())
            .expect(0)
            .stdout
    };
    assert_eq!(marks(), "MARK=old MARK=first\n");
    bench.write("work/value.h", value("beside"));
    bench.write("outside/data", "MARK=new");
    assert_eq!(marks(), "MARK=new MARK=beside\n");
    bench.write(
        "outside/extra.h",
        format!("#undef VALUE\n{}", value("extra")),
    );
    assert_eq!(marks(), "MARK=new MARK=extra\n");
}

#[test]
fn a_killed_compiler_lowers_the_jobs_of_one_build_only() {
    let bench = Bench::new();
    let killed = "echo 'g++: fatal error: Killed signal terminated program cc1plus'; exit 1";
    bench.steps_recipe(
        &format!(
            "if [ -e busy ] && [ $MAX_JOBS -gt 4 ]; then {killed}; fi; \
             echo MARK=$MAX_JOBS > $PREFIX/jobs"
        ),
        "",
    );
    bench.write("p/busy", "");
    assert_eq!(
        bench.build("p.toml", &["--jobs", "8"]).expect(0).mark(),
        "4"
    );
    bench.shell("rm p/busy");
    assert_eq!(
        bench.build("p.toml", &["--jobs", "16"]).expect(0).mark(),
        "16"
    );
}

#[test]
fn a_withdrawn_edit_leaves_no_trace_and_a_broken_one_names_its_rule() {
    let bench = Bench::new();
    bench.steps_recipe(COMPILE, "");
    bench.write("p/main.cpp", USES_WIDTH);
    let edit = |files: &str| {
        let useless = format!(
            "{{ name = 'useless', files = '{files}', find = 'int main', \
             replace = 'int spoilt = lenght, main' }}"
        );
        let fixes = format!("fix.edit = {useless}\n[[remedy]]\nfix.flags.add = ['-Dlab_width=64']");
        bench.write("config/rules/lab.toml", rule_for("lab_width", &fixes));
        bench.build("p.toml", &[])
    };
    edit("*.cpp").refused(2, &["the rule lab", "`*.cpp`", "nothing to repeat"]);
    assert_eq!(edit(r"\.cpp$").expect(0).fixes(), ["add -Dlab_width=64"]);
}

#[test]
fn gpu_code_that_no_scan_sees_is_built_for_the_card_that_was_asked_for() {
    let bench = Bench::new();
    bench.write("p/kernels.txt", "__global__ void one(int* x) { *x = 1; }\n");
    bench.write(
        "p/main.hip",
        "#include <hip/hip_runtime.h>\n#include \"kernels.txt\"\nint main() {}\n",
    );
    let build = |flags: &[&str]| {
        bench.run(&[&["build", "./p", "--toolchain", "open", "--json"], flags].concat())
    };
    let run = build(&["--arch", "gfx90a"]).expect(0);
    assert_eq!(run.check("gpu-code")["detail"], "gfx90a in 1 of 1 binaries");
    assert_eq!(
        build(&["--arch", "gfx90a"]).expect(0).report()["status"],
        "cached"
    );
    build(&[]).refused(2, &["has GPU code", "--arch"]);

    bench.shell("cd p; mv kernels.txt kernels.inl; sed -i s/kernels.txt/kernels.inl/ main.hip");
    assert_eq!(
        build(&["--arch", "gfx90a", "--dry-run"]).expect(0).json()["plan"][0]["targets"][0],
        "gfx90a"
    );
}

#[test]
fn an_unpinned_package_follows_its_index_in_a_build_and_in_a_matrix() {
    let mut bench = Bench::new();
    bench.use_local_wheels();
    bench.steps_recipe(&prints_version("labgen"), "packages.python = ['labgen']");
    bench.write(
        "matrix.toml",
        "format = 1\n[matrix]\nrecipes = ['p.toml']\ntoolchains = ['open']\ncards = ['Z100L']",
    );
    let matrix = || {
        bench
            .run(&["build", "matrix.toml", "--json", "--out", "house"])
            .expect(0)
    };
    bench.add_local_wheel("labgen", "1");
    assert_eq!(
        (bench.build("p.toml", &[]).expect(0).mark(), matrix().mark()),
        ("1".into(), "1".into())
    );
    let again = bench.build("p.toml", &["-v"]).expect(0);
    assert!(
        again.report()["status"] == "cached" && !again.stderr.contains("a container"),
        "{}",
        again.stderr
    );

    bench.add_local_wheel("labgen", "2");
    assert_eq!(bench.build("p.toml", &["--offline"]).expect(0).mark(), "1");
    assert_eq!(
        (bench.build("p.toml", &[]).expect(0).mark(), matrix().mark()),
        ("2".into(), "2".into())
    );
}
