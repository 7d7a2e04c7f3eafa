//! Wherever a project lies, the launcher's object is that of a plain g++, whatever it has cached.

use crate::sandbox::Sandbox;
use protocol::Way;

const FLAGS: &str = "-Iearly -Ilate -c src/a.cpp";
const USES_SIZE: &str = "#include \"size.h\"\nint size = SIZE;\n";
const ASKS: &str = "#if __has_include(\"local.h\")\nint has_local;\n#endif\n";
/// g++, and then what the user does before the launcher has looked at the files.
const COMPILER: &str = r#"g++ "$@" && if [ -e meanwhile ]; then sh meanwhile && rm meanwhile; fi"#;
/// `size FILE NUMBER` writes a header, always with the same time.
const SIZE: &str =
    r##"size() { mkdir -p $(dirname $1); echo "#define SIZE $2" > $1; touch -d @1 $1; }"##;

struct Project {
    sandbox: Sandbox,
    compiler: String,
    flags: String,
}

impl Project {
    fn new(source: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.project.write("src/a.cpp", source);
        let compiler = sandbox.install("g++", COMPILER);
        let project = Self {
            sandbox,
            compiler,
            flags: FLAGS.into(),
        };
        project.shell("size late/size.h 1");
        project
    }

    /// With two folders of the toolchain on the include path.
    fn with_toolchain(source: &str) -> Self {
        let mut project = Self::new(source);
        let root = &project.sandbox.plan.root;
        project.flags = format!("-Iinclude -I{root}/early -I{root}/late -c src/a.cpp");
        project
    }

    fn shell(&self, script: &str) {
        let root = &self.sandbox.plan.root;
        self.sandbox
            .project
            .shell(&format!("{SIZE}; ROOT={root}; {script}"));
    }

    fn launch(&self) -> Way {
        self.sandbox
            .compile(&format!("{} {} -o ours.o", self.compiler, self.flags))
            .way
    }

    fn assert_current(&self, before: &[u8], change: &str) {
        self.launch();
        let mut plain = self.sandbox.in_project(&self.compiler);
        plain
            .args(shlex::split(&self.flags).unwrap())
            .args(["-o", "plain.o"]);
        self.sandbox.project.output_of(&mut plain);
        assert!(
            self.sandbox.read("ours.o") == self.sandbox.read("plain.o"),
            "the object is stale after `{change}`"
        );
        assert!(
            self.sandbox.read("ours.o") != before,
            "`{change}` changes nothing"
        );
    }

    fn assert_noticed_after(&self, second: Way, change: &str) {
        self.launch();
        assert_eq!(self.launch(), second, "before `{change}`");
        let before = self.sandbox.read("ours.o");
        self.shell(change);
        self.assert_current(&before, change);
    }

    fn assert_noticed(&self, change: &str) {
        self.assert_noticed_after(Way::Reused, change);
    }

    fn assert_never_cached(&self, change: &str) {
        self.assert_noticed_after(Way::Compiled, change);
    }

    fn assert_noticed_during_compile(&self, change: &str) {
        self.sandbox.outside.shell("rm -rf cache/*");
        self.sandbox
            .project
            .write("meanwhile", format!("{SIZE}; {change}"));
        self.launch();
        self.shell("[ ! -e meanwhile ]");
        self.assert_current(&self.sandbox.read("ours.o"), change);
    }
}

#[test]
fn a_header_of_the_project_counts_by_content_whatever_its_time() {
    let project = Project::new(USES_SIZE);
    project.assert_noticed("size late/size.h 2");
    project.shell("touch late/size.h");
    assert_eq!(project.launch(), Way::Reused);
}

#[test]
fn a_header_appears_in_a_new_folder_and_beside_the_source() {
    let project = Project::new(USES_SIZE);
    project.assert_noticed("size early/size.h 2");
    project.assert_noticed("size src/size.h 3");
}

#[test]
fn a_header_appears_beside_one_in_a_subfolder() {
    let project = Project::new("#include <deep/er/it.h>\n");
    project
        .sandbox
        .project
        .write("late/deep/er/it.h", [USES_SIZE, ASKS].concat());
    project.assert_noticed("size late/deep/er/size.h 2");
    project.assert_noticed("touch late/deep/er/local.h");
}

#[test]
fn a_header_appears_for_a_forced_include_or_on_cpath() {
    let mut project = Project::new(&format!("int size = SIZE;\n{ASKS}"));
    project.flags += " -include size.h";
    project
        .sandbox
        .env
        .insert("CPATH".into(), project.sandbox.project.path("more"));
    project.assert_noticed("size size.h 2");
    project.assert_noticed("mkdir more; touch more/local.h");
}

#[test]
fn a_precompiled_header_appears() {
    let change = "size other.h 2; g++ -xc++-header other.h -o late/size.h.gch";
    Project::new(USES_SIZE).assert_noticed(change);
}

#[test]
fn a_link_leads_elsewhere() {
    let mut project = Project::new(USES_SIZE);
    project.shell("size a/size.h 2; size b/size.h 3; size c.h 4");
    for flag in ["-I", "-isystem"] {
        project.flags = format!(
            "{flag} {} -c src/a.cpp",
            project.sandbox.project.path("current")
        );
        project.shell("ln -sfn a current");
        project.assert_noticed("ln -sfn b current");
        project.assert_noticed("mv b/size.h kept.h; ln -s ../c.h b/size.h");
        project.assert_noticed("ln -sf ../kept.h b/size.h");
        project.shell("mv kept.h b/size.h");
    }
}

#[test]
fn a_header_of_the_toolchain_changes_or_is_hidden() {
    let project = Project::with_toolchain(&USES_SIZE.replace("size.h", "sub/it.h"));
    project.shell("size $ROOT/late/sub/it.h 1");
    project.assert_noticed("size $ROOT/late/sub/it.h 22");
    project.assert_noticed("size $ROOT/early/sub/it.h 3");
    project.assert_noticed("size include/sub/it.h 4");
    project.assert_noticed("size src/sub/it.h 5");
}

#[test]
fn a_header_hides_one_of_the_compilers_own() {
    let project = Project::with_toolchain("#include <stddef.h>\n");
    project.assert_noticed("mkdir $ROOT/late; echo 'int ours;' > $ROOT/late/stddef.h");
}

#[test]
fn a_header_that_was_only_asked_for_appears_or_goes() {
    let project = Project::with_toolchain("#if __has_include(<maybe.h>)\nint has;\n#endif\n");
    project.assert_noticed("size $ROOT/late/maybe.h 1");
    project.assert_noticed("rm $ROOT/late/maybe.h");
}

#[test]
fn a_file_that_nothing_includes_does_not_count() {
    let project = Project::with_toolchain(USES_SIZE);
    project.shell("size $ROOT/late/size.h 1");
    project.launch();
    project.shell("size $ROOT/early/other.h 2");
    assert_eq!(project.launch(), Way::Reused);
}

#[test]
fn names_that_a_depfile_escapes_are_followed() {
    for name in ["a b.h", "a#b.h", "a$b.h"] {
        let project = Project::with_toolchain(&format!("#include <{name}>\n"));
        project
            .sandbox
            .outside
            .write(&format!("toolchain/late/{name}"), "int a;");
        project.assert_noticed(&format!("echo 'long a;' > $ROOT/late/'{name}'"));
    }
}

#[test]
fn a_file_that_no_compiler_lists_changes() {
    for (source, flags) in [
        (r#"asm(".incbin \"data\"");"#, ""),
        (r#"asm(".INCBIN \"data\"");"#, ""),
        ("asm(EMBED);", r#" '-DEMBED=".incbin \"data\""'"#),
    ] {
        let mut project = Project::new(source);
        project.flags += flags;
        project.shell("echo 1 > data");
        project.assert_never_cached("echo 2 > data");
    }
    for test in [
        "#define NAME <maybe.h>\n#if __has_include(NAME)",
        "#define HAS __has_include\n#if HAS(<maybe.h>)",
    ] {
        Project::new(&format!("{test}\nint has;\n#endif\n"))
            .assert_never_cached("touch late/maybe.h");
    }
}

#[test]
fn flags_that_the_launcher_does_not_see_change() {
    let mut project = Project::new(USES_SIZE);
    project.flags += " @flags";
    project.shell("echo -Dsize=one > flags");
    project.assert_never_cached("echo -Dsize=two > flags");

    project.flags = "-Wp,-Ihidden -idirafter late -c src/a.cpp".into();
    project.assert_never_cached("size hidden/size.h 2");

    (project.flags, project.compiler) = (FLAGS.into(), project.sandbox.project.path("cxx"));
    project.shell(r#"printf '#!/bin/sh\ng++ $(cat flags) "$@"\n' > cxx; chmod +x cxx"#);
    project.assert_never_cached("echo -Dsize=three > flags");
}

#[test]
fn a_file_is_saved_during_the_compile() {
    let project = Project::new(&[USES_SIZE, ASKS].concat());
    project.shell("size a/size.h 5; size b/size.h 6");
    for change in [
        "size late/size.h 2",
        "echo 'int more;' >> src/a.cpp",
        "touch src/local.h",
        "rm src/local.h",
        "ln -s a early",
        "ln -sfn b early",
        "rm early; mv a early",
    ] {
        project.assert_noticed_during_compile(change);
    }
}

#[test]
fn a_header_that_only_a_macro_names_is_saved_during_the_compile() {
    let mut project = Project::new("#include NAME\nint size = SIZE;\n");
    project.flags += " '-DNAME=<size.h>'";
    project.assert_noticed_during_compile("size late/size.h 2");
    project.assert_noticed_during_compile("size early/size.h 3");
}
