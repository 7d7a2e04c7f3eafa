//! A recipe can say all that the flagship report's user did by hand.

use crate::support::*;

#[test]
fn packages_a_fork_with_submodules_patches_and_scripts() {
    let bench = Bench::new();
    bench.extension(&[(
        "kernel.cu",
        &format!("#include \"vendored/factor.h\"\n{KERNEL}"),
    )]);
    bench.write(
        "tiny/third.sh",
        "echo $UNSET_VARIABLE\nexport FROM_SCRIPT=\"$1\"\n",
    );
    bench.write("tiny/tiny/__init__.py", "import six\n");
    bench.write("factor/factor.h", "#include <zlib.h>\n");
    bench.shell(
        "(cd factor; git init -q; git add .; git commit -qm one)
        cd tiny; git init -q; git -c protocol.file.allow=always submodule -q add ../factor vendored
        git add .; git commit -qm one; git tag v1
        echo 'PATCHED = True' >> tiny/__init__.py; git diff | sed 's/$/\\r/' > ../windows.patch
        echo broken > kernel.cu; git commit -qam two",
    );
    let recipe = r#"format = 1
name = "tiny"
[source]
git = "tiny"
ref = "v1"
patches = ["windows.patch"]
[packages]
os = ["zlib1g-dev"]
python = ["six==1.16.0", "torch"]
[build]
scripts = ["/opt/dtk/cuda/env.sh", ["./third.sh", "it's $(quoted)"]]
env = { GREETING = "你好 $HOME", OVERRIDDEN = "recipe" }
shims = ["half-intrinsics"]
steps = [
    '''test "$FROM_SCRIPT" = "it's \$(quoted)"''',
    '''test "$GREETING $OVERRIDDEN $CUDA_PATH" = '你好 $HOME user /dcuforge/cuda' ''',
    "[[ $CPLUS_INCLUDE_PATH = /opt/dtk/cuda/include:* ]]",
    "test $(wc -l < /proc/net/route) -le 1",
    "python setup.py bdist_wheel",
]
[test]
import = ["tiny"]
"#;
    bench.write(
        "Tiny.TOML",
        format!("\u{feff}{}", recipe.replace('\n', "\r\n")),
    );
    let run = bench
        .build("Tiny.TOML", &["--env", "OVERRIDDEN=user"])
        .expect(0);
    assert!(holds(&run.members()["tiny/__init__.py"], "PATCHED = True"));
    assert_eq!(run.fixes(), ["shim half-intrinsics"]);

    bench.shell("rm -rf factor");
    let offline = bench
        .build("Tiny.TOML", &["--env", "OVERRIDDEN=user", "--offline"])
        .expect(0);
    assert_eq!(offline.report()["artifacts"], run.report()["artifacts"]);
}

#[test]
fn a_named_recipe_takes_a_fork_by_url_and_ref() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    bench.write(
        "config/recipes/mine.toml",
        "format = 1\nname = 'mine'\nsource.index = 'mine==1'\ntest.import = ['tiny']",
    );
    let commit = bench.shell(
        "cd tiny; git init -q; git add .; git commit -qm one; git rev-parse --short HEAD
        git rm -q kernel.cu; git commit -qm two",
    );
    let fork = |reference: &str| format!("file://{}@{reference}", bench.text_path("tiny"));
    assert_eq!(
        bench
            .build("mine", &["--source", &fork(&commit)])
            .expect(0)
            .check("import")["result"],
        "pass"
    );
    bench
        .build("mine", &["--source", &fork("v9")])
        .refused(2, &["no branch, tag or commit `v9`"]);
}

#[test]
fn the_toolchains_numpy_is_never_replaced() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    bench.recipe("[packages]\npython = [\"numpy==1.23.5\"]");
    let run = bench.build("tiny.toml", &[]);
    assert!(
        run.code != 0 && run.stderr.contains("numpy is never replaced"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_script_that_is_missing_or_ends_the_shell_is_named() {
    let bench = Bench::new();
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("leave.sh", "echo no driver here\nexit 0\n"),
    ]);
    bench
        .build("tiny", &["--env-script", "/opt/dtk/absent.sh"])
        .refused(2, &["no script /opt/dtk/absent.sh"]);
    bench.recipe("[build]\nscripts = [\"./leave.sh\"]");
    bench
        .build("tiny.toml", &[])
        .refused(3, &["a script ended the shell", "no driver here"]);
}
