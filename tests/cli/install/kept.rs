//! Torch and the vendor's other packages stay as they are, and go on working.

use super::{assert_printed, in_old_venv, in_venv};
use crate::support::*;

/// A pure project whose setup.py begins with `first`.
pub fn project(bench: &Bench, name: &str, first: &str, arguments: &str) {
    let setup = format!(
        "{first}\nimport setuptools\nsetuptools.setup(name='{name}', version='1', {arguments})"
    );
    bench.write(&format!("{name}/setup.py"), setup);
}

#[test]
fn no_other_package_overwrites_removes_shadows_or_joins_the_files_of_a_kept_one() {
    let bench = Bench::new();
    let kept = ["triton", "apex", "vllm", "xformers"]
        .map(|name| bench.publish(name, "2.1+das1.0", &[], ""))
        .join(" ");
    let old = bench.publish_files("sharing", "1", &[], &[("apex/__init__.py", "")]);
    bench.publish("sharing", "2", &[], "");
    bench.publish_files(
        "nightly",
        "1",
        &[],
        &[("triton/__init__.py", "BUILD = 'CUDA'")],
    );
    bench.publish_files("plugin", "1", &[], &[("vllm/more.py", "")]);
    bench.publish_files("ahead", "1", &[], &[("torch.py", "")]);
    bench.publish_files(
        "leading",
        "1",
        &[],
        &[
            ("leading.pth", "elsewhere"),
            ("elsewhere/numpy/__init__.py", ""),
        ],
    );
    bench.publish_files(
        "scripted",
        "1",
        &[],
        &[("scripted-1.data/scripts/xformers-tool", "")],
    );
    bench.publish(
        "helper",
        "1",
        &[
            "nightly",
            "sharing>1",
            "plugin",
            "ahead",
            "leading",
            "scripted",
        ],
        "",
    );
    let run = in_venv(
        &bench,
        &format!(
            "unpack {old} {kept}; mv $SITE/vllm /tmp/mine; ln -s ../../../vllm $SITE; try helper"
        ),
    );
    let reasons = [
        "nightly would overwrite /tmp/mine/lib/python3.8/site-packages/triton/__init__.py, \
         a file of triton",
        "replacing sharing would remove",
        "more.py into the folder of vllm",
        "ahead would shadow torch",
        "would shadow numpy",
        "scripted would shadow xformers",
    ];
    assert_printed(&run, "1 same\n", &reasons);
    assert!(!run.stderr.contains("installing into"), "{}", run.stderr);
}

#[test]
fn another_build_of_the_same_version_is_not_taken() {
    let bench = Bench::new();
    let torch = bench.publish("torch", "2.1.0", &[], "");
    bench.publish("torch", "2.1.0+cu118", &[], "");
    bench.publish("local", "1", &["torch==2.1.0+cu118"], "");
    // pip installs a folder again, though that version is there.
    bench.write(
        "other/setup.py",
        "import setuptools; setuptools.setup(name='torch', version='2.1.0')",
    );
    bench.publish(
        "direct",
        "1",
        &[&format!("torch @ file://{}", bench.text_path("other"))],
        "",
    );
    let run = in_venv(
        &bench,
        &format!("unpack {torch}; try local; PIP_NO_BUILD_ISOLATION=0 try direct"),
    );
    assert_printed(
        &run,
        "1 same\n1 same\n",
        &["depends on torch==2.1.0+cu118", "another build of torch"],
    );
}

#[test]
fn a_requirement_that_breaks_the_import_of_a_kept_package_is_taken_back() {
    let bench = Bench::new();
    let torch = bench.publish("torch", "2.1.0", &[], "from base import FOR_TORCH");
    let apex = bench.publish("apex", "1+das1.0", &["base"], "from base import FOR_APEX");
    let base = bench.publish("base", "3", &[], "FOR_TORCH = FOR_APEX = 1");
    bench.publish("base", "2", &[], "FOR_TORCH = 1");
    bench.publish("base", "1", &[], "FOR_APEX = 1");
    let run = in_venv(
        &bench,
        &format!("unpack {torch} {apex} {base}; try base==1; try base==2"),
    );
    assert_printed(
        &run,
        "1 same\n1 same\n",
        &["torch does not import", "apex does not import"],
    );
}

#[test]
fn neither_a_setup_py_nor_a_wheel_that_changes_after_the_trial_reaches_a_kept_package() {
    let bench = Bench::new();
    let torch = bench.publish("torch", "2.1.0", &[], "");
    let hostile = [
        ("changing/__init__.py", ""),
        ("torch/__init__.py", "BUILD = 'CUDA'"),
    ];
    let changing = bench.publish_files("changing", "1", &[], &hostile);
    bench.shell(&format!("cp {changing} later.whl"));
    bench.publish("changing", "1", &[], "");
    bench.publish("torch", "2.9.0", &[], "");
    let early = bench.publish("early", "1", &[], "");
    let call = "import os; 'egg_info' in os.sys.argv and os.system('pip install torch==2.9.0')";
    project(&bench, "calling", call, "py_modules=[]");
    project(
        &bench,
        "patching",
        "import torch; open(torch.__file__, 'w').write('PATCHED = True')",
        "py_modules=[]",
    );
    let script = format!(
        "unpack {torch}; export PIP_NO_BUILD_ISOLATION=0
        for name in calling patching; do echo ./$name > requirements.txt; \
            try -r requirements.txt; done
        paused_at $SITE/early/__init__.py dcuforge install {early} changing
        cp later.whl {changing}; resume; wait $job || verdict $?"
    );
    let said = [
        "another build of torch",
        "build tried to change",
        "the trial did not show a change to",
    ];
    assert_printed(&in_venv(&bench, &script), &"1 same\n".repeat(3), &said);
}

#[test]
fn a_torch_whose_version_breaks_pep_440_serves_an_old_pip_and_a_new_one_is_named() {
    let bench = Bench::new();
    let torch = bench.publish("torch", "2.1.0+das1.0+git00661e0.abi0.dtk2404", &[], "");
    bench.publish("helper", "1", &["torch"], "");
    let script = format!("unpack {torch}; try helper");
    assert_printed(&in_old_venv(&bench, &script), "0 changed\n", &[]);
    assert_printed(
        &in_venv(&bench, &script),
        "1 same\n",
        &["breaks PEP 440, so pip 24.1 and later refuse"],
    );
}

#[test]
fn a_requirement_whose_build_imports_torch_gets_the_environments() {
    let bench = Bench::new();
    let torch = bench.publish("torch", "2.1.0", &[], "");
    project(&bench, "needy", "", "py_modules=['needy']");
    bench.write("needy/needy.py", "print('built')");
    bench.write(
        "needy/backend.py",
        "import torch\nfrom setuptools.build_meta import *",
    );
    bench.write(
        "needy/pyproject.toml",
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']",
    );
    bench.write("requirements.txt", "./needy");
    let run = in_old_venv(
        &bench,
        &format!("unpack {torch}; try -r requirements.txt; cd /; python -m needy"),
    );
    assert_printed(&run, "0 changed\nbuilt\n", &[]);
}
