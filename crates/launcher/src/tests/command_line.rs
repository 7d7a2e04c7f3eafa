//! A command line must mean to us what it means to gcc.

use super::{Folder, command};
use crate::command_line::Flag;

#[test]
fn the_output_is_the_file_that_gcc_writes() {
    let folder = Folder::new();
    folder.write("a.c", "");
    for spelling in [
        "",
        "-o b.o",
        "-ob.o",
        "--output b.o",
        "--output=b.o",
        "-o first.o -o b.o",
        "-I -o",
    ] {
        let line = format!("gcc -c a.c {spelling}");
        assert_eq!(
            command(&line).object(),
            folder.shell(&format!("{line}; ls *.o; rm *.o"))
        );
    }
}

#[test]
fn a_target_with_one_dash_names_no_output() {
    assert_eq!(
        command("hipcc -c a.hip -offload-arch=gfx906").output(),
        None
    );
}

#[test]
fn the_sources_are_the_files_that_gcc_compiles() {
    let line = "gcc -c a.c -include forced.c -imacros macros.c b.cc -D X.c -DY=y.c -I folder.c \
                -MD -MT t.c c.CPP";
    let script = format!("touch a.c b.cc c.CPP forced.c macros.c; {line}; echo *.o");
    assert_eq!(Folder::new().shell(&script), "a.o b.o c.o");
    assert_eq!(command(line).sources(), ["a.c", "b.cc", "c.CPP"]);
}

#[test]
fn the_include_folders_are_those_that_gcc_adds() {
    let line =
        "gcc -iquote a -iquoteb -I c -Id -DI=x -isystem e -isystemf -Lx -idirafter g -idirafterh";
    let listing = "-E -v -nostdinc -xc /dev/null 2>&1 | grep -x ' .'";
    let listed = Folder::new().shell(&format!("mkdir a b c d e f g h x; {line} {listing}"));
    assert!(
        command(line)
            .include_folders()
            .eq(listed.split_whitespace()),
        "{listed}"
    );
}

#[test]
fn a_last_flag_may_lack_its_value() {
    assert_eq!(
        command("gcc '' -I").flags(),
        [Flag::new(""), Flag::with_value("-I", "")]
    );
    assert_eq!(command("gcc a.c -o").output(), None);
}

#[test]
fn hip_is_told_by_compiler_language_or_ending() {
    for line in [
        "/opt/bin/hipcc a.cpp",
        "clang++ -x hip a.cpp",
        "clang++ -xhip a.cu",
        "clang++ a.hip",
    ] {
        assert!(command(line).is_hip(), "{line}");
    }
    for line in [
        "/opt/hipcc/g++ a.cpp",
        "g++ a.cpp -o a.hip",
        "g++ -I a.hip -x c++ a.cpp",
    ] {
        assert!(!command(line).is_hip(), "{line}");
    }
}
