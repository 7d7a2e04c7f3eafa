//! `dcuforge install`, in the open image as a user's own machine.

mod kept;
mod settings;
mod undoing;

use crate::support::*;
use serde_json::{Value, json};

/// `state` prints a digest of Python's files.
const PRELUDE: &str = "export PIP_INDEX_URL=file://$PWD/simple DCUFORGE_CACHE_DIR=$PWD/cache \
    PYTHONDONTWRITEBYTECODE=1
    state() { find \"$@\" -printf '%p %y' '(' -type f -printf ' %s %T@' , \
        -true -printf '\\n' ')' | sort | sha256sum; }";

fn as_user(bench: &Bench, script: &str) -> Run {
    bench
        .in_image(&[], &format!("{PRELUDE}\n{script}"))
        .expect(0)
}

/// In a virtual environment of the image's Python and pip.
/// prelude.sh has the functions that a script may use.
fn in_venv(bench: &Bench, script: &str) -> Run {
    in_venv_of(bench, "/opt/conda", script)
}

/// With Python 3.7 and pip 24.0, which tests/runtime/run has fetched.
fn in_old_venv(bench: &Bench, script: &str) -> Run {
    let prefix = std::fs::canonicalize(format!("{CHECKOUT}/target/python3.7"))
        .expect("tests/runtime/run makes it");
    in_venv_of(bench, prefix.to_str().unwrap(), script)
}

fn in_venv_of(bench: &Bench, prefix: &str, script: &str) -> Run {
    bench.write("pause.py", include_str!("install/pause.py"));
    let script = format!(
        "{PRELUDE}\nprefix={prefix}\n{}\n{script}",
        include_str!("install/prelude.sh")
    );
    let mount = ["--init", "-v", &format!("{prefix}:{prefix}:ro")];
    bench
        .in_image(
            if prefix == "/opt/conda" {
                &mount[..1]
            } else {
                &mount
            },
            &script,
        )
        .expect(0)
}

#[track_caller]
fn assert_printed(run: &Run, stdout: &str, on_stderr: &[&str]) {
    assert_eq!(run.stdout, stdout, "{}", run.stderr);
    on_stderr.iter().for_each(|words| {
        assert!(
            run.stderr.contains(words),
            "no `{words}` in\n{}",
            run.stderr
        )
    });
}

fn answer(bench: &Bench, name: &str) -> Value {
    serde_json::from_str(&bench.shell(&format!("cat {name}.json"))).unwrap()
}

fn field(list: &Value, key: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it[key].as_str().unwrap().to_string())
        .collect()
}

#[test]
fn a_papers_repository_is_installed_and_trains_with_the_torch_that_was_there() {
    let bench = Bench::with_emulator();
    bench.publish("trainer", "1.0", &["torch>=1.8"], "STEPS = 40");
    bench.publish("trainer", "2.0", &["torch>=2.9"], "STEPS = 0");
    bench.publish(
        "torch",
        "2.9.0",
        &[],
        "raise SystemExit('the torch of the index')",
    );
    bench.shell(&format!(
        "cp -r {CHECKOUT}/tests/paper .; mv paper/submodules/scale .; cd scale; git init -q; \
         git add .; git commit -qm a
        cd ../paper; git init -q; \
            git -c protocol.file.allow=always submodule -q add ../scale submodules/scale"
    ));
    let torch = bench.torch_folder();
    let run = as_user(
        &bench,
        &format!(
            "before=$(state {torch}); cd paper
            dcuforge install . --gpu Z100L --dry-run --json > ../plan.json
            dcuforge install . --gpu Z100L --json > ../done.json
            dcuforge run --emulate --engine host -- python train.py
            test \"$before\" = \"$(state {torch})\"
            dcuforge build . --gpu Z100L --engine host --dry-run >&2"
        ),
    );
    assert_eq!(run.stdout, "weight 3.000\n", "{}", run.stderr);
    let (plan, done) = (answer(&bench, "plan"), answer(&bench, "done"));
    assert_eq!(field(&plan["plan"], "recipe"), ["ops", "scale"]);
    assert_eq!(
        field(&done["installed"], "name"),
        ["old-gradient", "scale", "trainer"]
    );
    assert_eq!(field(&done["checks"], "result"), ["pass", "pass"]);
    assert_eq!(done["requirements"], plan["requirements"]);
    assert_eq!(
        done["requirements"]["from_toolchain"],
        json!(["pytorch=1.12.1", "numpy"])
    );
    assert_eq!(
        done["requirements"]["cuda_only"],
        json!(["cudatoolkit=11.6"])
    );
    for words in [
        "Old_Gradient · Z100L",
        "dcuforge applied shim thc",
        "error: lib/ops/gradient.cpp:2:",
        "op/__init__.py:5",
    ] {
        assert!(
            run.stderr.contains(words),
            "no `{words}` in\n{}",
            run.stderr
        );
    }
}

#[test]
fn a_failure_or_ctrl_c_leaves_the_environment_as_it_was() {
    let bench = Bench::new();
    bench.publish("helper", "1.0", &[], "");
    bench.publish("helper", "2.0", &[], "NEW = True");
    bench.publish("fresh", "1.0", &[], "");
    let crashing = bench.publish(
        "crashing",
        "1.0",
        &["helper>=2", "fresh"],
        "import os; os.abort()",
    );
    let slow = "import time; open('/tmp/importing', 'w'); time.sleep(600)";
    let slow = bench.publish("slow", "1.0", &["helper>=2", "fresh"], slow);
    bench.publish("greedy", "1.0", &["torch>=2.9"], "");
    bench.publish("torch", "2.9.0", &[], "");
    let run = as_user(
        &bench,
        &format!(
            "python -m venv --without-pip --system-site-packages /tmp/mine; . /tmp/mine/bin/activate
            dcuforge install helper==1.0 >&2; before=$(state /tmp/mine)
            same() {{ echo $? $([ \"$before\" = \"$(state /tmp/mine)\" ] && echo same); }}
            dcuforge install fresh greedy >&2 || same
            dcuforge install {crashing} >&2 || same
            dcuforge install {slow} >&2 & \
                until [ -e /tmp/importing ]; do kill -0 $!; sleep 0.1; done
            kill $!; wait $! || same
            python -m pip list --local --format=freeze 2>/dev/null"
        ),
    );
    assert_eq!(
        run.stdout, "1 same\n1 same\n130 same\nhelper==1.0\n",
        "{}",
        run.stderr
    );
    for words in [
        "greedy 1.0 depends on torch>=2.9",
        "crashing does not import",
        "The environment is as it was.",
    ] {
        assert!(
            run.stderr.contains(words),
            "no `{words}` in\n{}",
            run.stderr
        );
    }
}

#[test]
fn an_editable_install_follows_the_checkout_and_a_wheel_for_another_card_is_refused() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let wheel = bench
        .build("tiny", &[])
        .expect(0)
        .wheel()
        .display()
        .to_string();
    bench.publish("helper", "1.0", &[], "");
    bench.write("tiny/lib/__init__.py", "");
    let more = "packages=['tiny', 'other'], package_dir={'other': 'lib'}, \
        extras_require={'all': ['helper'], 'no': ['absent']},
        install_requires=['torch==1.12.1'],";
    bench.write(
        "tiny/setup.py",
        bench
            .shell("cat tiny/setup.py")
            .replace("packages=[\"tiny\"],", more),
    );
    bench.write("tiny/lib/__init__.py", "WORD = 'before'");
    let run = as_user(
        &bench,
        &format!(
            "dcuforge install {wheel} --arch gfx90a >&2 || echo $?
            before=$(state tiny); dcuforge install -e tiny 'helper>1' --gpu Z100L >&2 || \
                test \"$before\" = \"$(state tiny)\"
            dcuforge install -e 'tiny[all]' --gpu Z100L >&2
            echo 'WORD = \"edited\"' | tee tiny/tiny/__init__.py > tiny/lib/__init__.py; \
                here=$PWD; cd /
            python -c 'import helper, other, tiny; print(tiny.WORD, other.WORD)'
            ls $here/tiny/tiny/*.so | wc -l; \
                python -m pip show tiny | grep -c \"Editable project location: $here/tiny\"
            python -m pip uninstall -qy tiny >&2; python -c 'import other' 2>/dev/null || echo gone"
        ),
    );
    let said = [
        "does not suit",
        "pin torch 1.12.1",
        "The environment is as it was.",
    ];
    assert_printed(&run, "1\nedited edited\n1\n1\ngone\n", &said);
}

#[test]
fn without_root_packages_go_to_the_users_own_folder_where_run_finds_them() {
    let bench = Bench::new();
    bench.publish("helper", "1.0", &[], "WORD = 'found'");
    let crashing = bench.publish("crashing", "1.0", &["helper"], "import os; os.abort()");
    let script = format!(
        "export PIP_INDEX_URL=file://$PWD/simple HOME=/tmp/home; mkdir $HOME
        PIP_TARGET=/tmp/elsewhere dcuforge install helper >&2 || echo $?
        dcuforge install {crashing} >&2 || ls -A $HOME
        dcuforge install helper >&2; cd; dcuforge run --engine host -- \
            python -c 'import helper; print(helper.WORD)'"
    );
    let run = bench.in_image(&["--user", "4321"], &script).expect(0);
    assert_eq!(run.stdout, "2\n.cache\nfound\n", "{}", run.stderr);
}
