//! Requirements as projects write them, and folders with no build file.

use crate::support::*;
use serde_json::{Value, json};

fn planned(bench: &Bench, file: &str) -> Run {
    bench.run(&[&["build", "-r", file, "--dry-run", "--json"], &OPEN[..]].concat())
}

fn with_empty_index() -> Bench {
    let mut bench = Bench::new();
    bench.write("simple/index.html", "");
    bench.set(
        "PIP_INDEX_URL",
        &format!("file://{}", bench.text_path("simple")),
    );
    bench
}

fn recipes(answer: &Value) -> Vec<&str> {
    answer["plan"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["recipe"].as_str().unwrap())
        .collect()
}

#[test]
fn an_environment_file_is_read_however_it_was_saved() {
    let bench = with_empty_index();
    bench.extension(&[("kernel.cu", KERNEL)]);
    bench.write("envs/more.txt", "einops\n");
    let text = "name: paper\n\
        channels:\n\
        - pytorch\n\
        dependencies:\n\
        - python=3.8  # 注释\n\
        - pytorch::pytorch=2.1.0\n\
        - cudatoolkit=11.6\n\
        - tqdm=4.66\n\
        - einops=0.1\n\
        - pytorch-scatter\n\
        - pip:\n  - -e ../tiny\n  - -r file:more.txt\n";
    bench.write("envs/environment.yml", text);
    bench.write(
        "envs/Environment.YAML",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    for file in ["envs/environment.yml", "envs/Environment.YAML"] {
        let answer = planned(&bench, file).expect(0).json();
        assert_eq!(recipes(&answer), ["torch-scatter", "tiny"]);
        let expected = json!({
            "cuda_only": ["cudatoolkit=11.6"],
            "from_toolchain": ["pytorch::pytorch=2.1.0"],
            "for_conda": ["python=3.8"],
            "for_pip": ["tqdm==4.66.*", "einops==0.1.*"],
        });
        assert_eq!(answer["requirements"], expected);
    }
    assert_eq!(bench.files_in("tiny").len(), 3, "only `install` heeds -e");
    bench.write("environment.txt", text);
    planned(&bench, "environment.txt").refused(2, &["name: paper", "no requirement", ".yml"]);
    bench.write("tabs.yml", "dependencies:\n\t- tqdm\n");
    planned(&bench, "tabs.yml").refused(2, &["tabs.yml", "line 2", "tabs"]);
    bench.shell("mkdir sub; echo ./sub > requirements.txt");
    planned(&bench, "requirements.txt").refused(2, &["is empty", "git submodule update"]);
}

#[test]
fn an_unknown_name_of_condas_is_never_looked_up_and_no_pin_goes_unsaid() {
    let bench = with_empty_index();
    // To look at either would fail, since the archive is missing.
    for name in ["automake", "yasm"] {
        bench.write(
            &format!("simple/{name}/index.html"),
            format!("<a href='{name}-1.0.tar.gz'>{name}-1.0.tar.gz</a>"),
        );
    }
    let text = "dependencies:\n\
        - automake\n\
        - yasm=1.0\n\
        - gmpy2=2.1.0rc1\n\
        - python=3.11\n\
        - pip:\n  - torch<2.1.0+rocm5.4.2\n  - -c pins.txt\n";
    bench.write("environment.yml", text);
    bench.write("pins.txt", "numpy<1.20\ntqdm==4.66.1 --hash=sha256:00\n");
    let others = &planned(&bench, "environment.yml").expect(0).json()["requirements"];
    assert_eq!(
        others["for_conda"],
        json!(["automake", "yasm=1.0", "python=3.11"])
    );
    assert_eq!(others["for_pip"][0], "gmpy2==2.1.0rc1");
    assert_eq!(
        others["from_toolchain"],
        json!(["torch<2.1.0+rocm5.4.2", "numpy<1.20"])
    );
    let warnings = others["warnings"].to_string();
    for words in [
        "pin torch <2.1.0+rocm5.4.2",
        "numpy <1.20, and the toolchain has numpy 1.2",
        "python 3.11",
        "hashes in",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
    bench.write("requirements.txt", "automake\n");
    assert!(
        planned(&bench, "requirements.txt")
            .stderr
            .contains("automake-1.0.tar.gz")
    );
}

#[test]
fn a_pyproject_gives_its_dependencies_and_nothing_to_build_is_no_failure() {
    let bench = with_empty_index();
    bench.write(
        "pyproject.toml",
        "[project]\nname = 'a'\ndependencies = ['torch>=2', 'scipy']\n",
    );
    bench.write(
        "poetry/pyproject.toml",
        "[tool.poetry.dependencies]\npython = '^3.8'\ntorch = '*'\nscipy = '^1.10'\n",
    );
    assert_eq!(
        planned(&bench, "poetry/pyproject.toml").expect(0).json()["requirements"]["for_pip"],
        json!(["scipy>=1.10,<2"])
    );
    let run = bench
        .run(&["build", "-r", "pyproject.toml", "--toolchain", "open"])
        .expect(0);
    assert!(
        run.stdout.contains("pip:\n  scipy\n")
            && run.stdout.ends_with("Nothing here needs building.\n")
    );
}

#[test]
fn the_vendors_builds_are_listed_and_held_against_the_toolchain() {
    let bench = with_empty_index();
    let lines = [
        "torch==2.4.1+das.opt2.dtk2504",
        "torch-scatter==2.1.0+das.opt1.dtk24043",
        "./wheels/flash_attn-2.6.1+das.opt4.dtk2504-cp310-cp310-manylinux_2_28_x86_64.whl",
    ];
    bench.write("requirements.txt", lines.join("\n"));
    let answer = planned(&bench, "requirements.txt").expect(0).json();
    let others = &answer["requirements"];
    assert_eq!(
        (recipes(&answer), &others["from_vendor"]),
        (vec![], &json!(lines[1..]))
    );
    let warnings = others["warnings"].to_string();
    for words in [
        "different releases: DTK 24.04.3 (torch-scatter)",
        "is no DTK",
        "pin torch 2.4.1",
        "for Python 3.10",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
}

#[test]
fn every_command_names_the_load_call_of_a_folder_with_no_build_file() {
    let bench = Bench::new();
    bench.shell(&format!(
        "mkdir 'my paper'; cp -r {CHECKOUT}/tests/paper/{{op,train.py}} 'my paper'"
    ));
    let words = [
        "op/__init__.py:5: step = load(",
        "my paper' && dcuforge run --toolchain open",
        " -- python train.py",
    ];
    bench.build("my paper", &[]).refused(2, &words);
    bench.build("my paper", &["--dry-run"]).refused(2, &words);
    bench
        .run(&["init", "my paper", "--toolchain", "open"])
        .refused(2, &words);
    bench
        .build("my paper/op", &[])
        .refused(2, &["__init__.py:5"]);
    assert_eq!(bench.shell("ls *.toml 2>/dev/null || true"), "");
}
