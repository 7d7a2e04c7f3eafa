//! What the compiler is given under a plan.

use super::{Folder, command, words};
use crate::fixes::{fixed_command, fixed_env};
use crate::{paths, process};
use protocol::{Compiler, Env, FlagChange, Plan, Target};

fn plan() -> Plan {
    let (tree, shadow) = (paths::current_folder(), "/work/shadow".into());
    Plan {
        tree,
        shadow,
        ..Plan::default()
    }
}

fn with_flags(flags: &[FlagChange]) -> Plan {
    Plan {
        flags: flags.into(),
        ..plan()
    }
}

fn adding(flags: &str) -> FlagChange {
    FlagChange {
        add: words(flags),
        ..FlagChange::default()
    }
}

fn env(pairs: &[(&str, &str)]) -> Env {
    pairs
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect()
}

fn fixed(line: &str, plan: &Plan) -> String {
    fixed_command(&command(line), plan)
        .unwrap()
        .args()
        .join(" ")
}

#[test]
fn an_empty_plan_changes_nothing() {
    assert_eq!(
        fixed("g++ -c a.cpp -I x -oa.o", &plan()),
        "-c a.cpp -I x -oa.o"
    );
}

#[test]
fn patterns_match_whole_arguments() {
    let plan = with_flags(&[FlagChange {
        drop: words("-O"),
        drop_with_value: words("-gencode"),
        replace: env(&[(r"-std=c\+\+(11|14)", r"-std=gnu++\1")]),
        ..FlagChange::default()
    }]);
    let line = "g++ -O -O2 -gencode arch=70 -std=c++14 -std=c++140 -c a.cpp -gencode";
    assert_eq!(fixed(line, &plan), "-O2 -std=gnu++14 -std=c++140 -c a.cpp");
}

#[test]
fn one_fix_does_not_drop_what_another_adds() {
    let dropping = FlagChange {
        drop: words("-std=.*"),
        ..FlagChange::default()
    };
    let mut plan = with_flags(&[adding("-std=c++17"), dropping]);
    for _ in 0..2 {
        assert_eq!(
            fixed("g++ -std=c++11 -c a.cpp", &plan),
            "-c a.cpp -std=c++17"
        );
        plan.flags.reverse();
    }
}

#[test]
fn a_change_reaches_only_its_compiler() {
    let change = |compiler| FlagChange {
        compiler,
        ..adding(&format!("-D{compiler:?}"))
    };
    let plan = with_flags(&[Compiler::All, Compiler::Hip, Compiler::Host].map(change));
    assert_eq!(fixed("g++ -c a.cpp", &plan), "-c a.cpp -DAll -DHost");
    assert_eq!(fixed("hipcc -c a.cpp", &plan), "-c a.cpp -DAll -DHip");
}

#[test]
fn link_flags_go_to_links_and_compile_flags_to_compiles() {
    let plan = with_flags(&[
        adding("-DX"),
        FlagChange {
            link: true,
            ..adding("-lm")
        },
    ]);
    assert_eq!(fixed("g++ -c a.cpp", &plan), "-c a.cpp -DX");
    assert_eq!(fixed("g++ a.o -o a", &plan), "a.o -o a -lm");
    assert_eq!(fixed("g++ a.cpp -o a", &plan), "a.cpp -o a -DX -lm");
}

#[test]
fn gcc_still_compiles_c_under_fixes_for_cxx() {
    let folder = Folder::new();
    folder.shell("echo c > a.c; echo cxx > a.cpp; echo shim > shim.h");
    let plan = Plan {
        leading_flags: words("-includeshim.h"),
        ..with_flags(&[adding("-std=c++17")])
    };
    for (source, expected) in [("a.c", "c"), ("a.cpp", "shim\ncxx")] {
        let args = fixed(&format!("gcc -Werror -E -P {source}"), &plan);
        assert_eq!(folder.shell(&format!("gcc {args}")), expected);
    }
}

#[test]
fn targets_are_added_only_where_hipcc_would_ask_the_card() {
    let target = Target {
        id: "gfx906:xnack-".into(),
        name: "gfx906".into(),
        lanes: 64,
    };
    let plan = Plan {
        targets: vec![target],
        ..plan()
    };
    let for_hipcc = |args: &str| fixed(&format!("hipcc {args}"), &plan);
    for args in ["-c a.hip", "a.o -o a"] {
        assert_eq!(
            for_hipcc(args),
            format!("{args} --offload-arch=gfx906:xnack-")
        );
    }
    for args in [
        "-c a.c",
        "-c a.hip --offload-arch=gfx90a",
        "-c a.hip --amdgpu-target=gfx90a",
    ] {
        assert_eq!(for_hipcc(args), args);
    }
    assert_eq!(fixed("g++ -c a.cpp", &plan), "-c a.cpp");
}

fn with_unit_id(args: &str) -> String {
    fixed(
        &format!("hipcc {args}"),
        &Plan {
            takes_cuid: true,
            ..plan()
        },
    )
}

fn unit_id(args: &str) -> String {
    with_unit_id(args).rsplit_once(" -cuid=").unwrap().1.into()
}

/// It is in their bytes, so `rebuild` depends on it.
#[test]
fn the_unit_id_stays_as_released_wheels_have_it() {
    for (args, output) in [("-o a.o", "a.o"), ("", "."), ("-oa.o", ".")] {
        let sum = Folder::new().shell(&format!(r"printf 'a.hip\0{output}' | sha256sum"));
        assert_eq!(unit_id(&format!("-c a.hip {args}")), sum[..16], "{args}");
    }
}

#[test]
fn the_unit_id_depends_on_the_files_and_not_on_flags_or_spelling() {
    let first = unit_id("-c a.hip -o a.o");
    assert_eq!(
        unit_id(&format!(
            "-O3 -c '{}/a.hip' -o ./a.o",
            paths::current_folder()
        )),
        first
    );
    assert_ne!(unit_id("-c a.hip -o b.o"), first);
    assert_ne!(unit_id("-c b.hip -o a.o"), first);
}

#[test]
fn no_unit_id_is_added_to_the_projects_own_or_for_several_sources() {
    for args in ["-c a.hip -cuid=own", "-c a.hip b.hip"] {
        assert_eq!(with_unit_id(args), args);
    }
}

fn with_headers() -> Folder {
    let folder = Folder::new();
    for name in ["facade", "own", "overlay", "listed", "system"] {
        folder.write(&format!("{name}/it.h"), name);
    }
    folder.write("a.cpp", "#include <it.h>");
    folder
}

/// Which folder's `<it.h>` g++ takes.
fn found(folder: &Folder, args: &str, variables: &[(&str, &str)], plan: &Plan) -> String {
    let mut variables = env(variables);
    variables.insert("PATH".into(), std::env::var("PATH").unwrap());
    let mut compiler = process::command("g++", &fixed_env(&variables, plan));
    folder.output_of(compiler.args(words(&fixed(&format!("g++ -E -P a.cpp {args}"), plan))))
}

#[test]
fn a_hidden_folder_is_not_searched_however_it_is_named() {
    let folder = with_headers();
    folder.shell("ln -s facade link");
    let (facade, link) = (folder.path("facade"), folder.path("link"));
    let hiding = Plan {
        hidden_includes: vec![facade.clone()],
        ..plan()
    };
    let check = |args: &str, variables: &[_]| {
        let args = format!("{args} -idirafter system");
        assert_eq!(
            found(&folder, &args, variables, &plan()),
            "facade",
            "{args}"
        );
        assert_eq!(
            found(&folder, &args, variables, &hiding),
            "system",
            "{args}"
        );
    };
    check(&format!("-I{facade}"), &[]);
    check(&format!("-I {facade}/"), &[]);
    check(&format!("-isystem {link}"), &[]);
    check(&format!("-idirafter{link}"), &[]);
    check("", &[("CPATH", &facade)]);
    check("", &[("CPLUS_INCLUDE_PATH", &facade)]);
}

#[test]
fn an_overlay_comes_after_the_projects_folders_and_before_the_toolchains() {
    let (folder, listed) = (with_headers(), [("CPATH", "listed")]);
    let plan = Plan {
        overlays: words("overlay"),
        ..plan()
    };
    assert_eq!(found(&folder, "-Iown", &listed, &plan), "own");
    assert_eq!(found(&folder, "-isystem system", &listed, &plan), "overlay");
}

#[test]
fn the_compiler_gets_the_real_root_and_not_the_shadow() {
    let given = env(&[
        ("PATH", "/work/shadow/bin:/usr/bin"),
        ("ROCM_PATH", "/work/shadow"),
        ("HIP_PATH", "/work/shadow"),
        ("OTHER", "kept"),
    ]);
    let root_variables = [
        ("ROCM_PATH".into(), Some("/opt/dtk".into())),
        ("HIP_PATH".into(), None),
    ];
    let plan = Plan {
        root_variables: root_variables.into(),
        ..plan()
    };
    let expected = env(&[
        ("PATH", "/usr/bin"),
        ("ROCM_PATH", "/opt/dtk"),
        ("OTHER", "kept"),
        ("LANGUAGE", "C"),
        ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"),
    ]);
    assert_eq!(fixed_env(&given, &plan), expected);
}
