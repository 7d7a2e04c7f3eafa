//! `--slurm`, with programs in Slurm's place that run each job at once.
//! tests/cluster has the real one.

use crate::support::*;

const SBATCH: &str = r#"#!/bin/bash
for ticket in "${@: -1}"/*.ticket; do
    SLURM_SUBMIT_DIR=$PWD SLURM_ARRAY_TASK_ID=$(basename "$ticket" .ticket) bash "${@: -3}" >&2
done
echo $$"#;

#[test]
fn of_two_results_with_one_computed_name_the_second_is_refused_and_the_first_stays() {
    let mut bench = Bench::new();
    bench.write("bin/sbatch", SBATCH);
    bench.shell(
        "chmod +x bin/sbatch; for name in squeue scancel; do ln -s /bin/true bin/$name; done",
    );
    bench.set(
        "PATH",
        &format!(
            "{}:{}",
            bench.text_path("bin"),
            std::env::var("PATH").unwrap()
        ),
    );
    for name in ["one", "two"] {
        let setup = format!(
            "import setuptools\n\
             setuptools.setup(name='sa' + 'me', version='1', py_modules=['{name}'])"
        );
        bench.write(&format!("{name}/setup.py"), setup);
        bench.write(&format!("{name}/{name}.py"), "");
        bench.write(
            &format!("{name}.toml"),
            format!("format = 1\nname = '{name}'\nsource.path = '{name}'\ngpu-code = false"),
        );
    }
    let build = |bench: &Bench, recipes: &str, code| {
        bench.write(
            "house.toml",
            format!("format = 1\n[matrix]\nrecipes = [{recipes}]"),
        );
        bench
            .build("house.toml", &["--slurm", "--engine", "docker"])
            .expect(code)
            .json()["builds"]
            .clone()
    };
    let published =
        "sha256sum $(find dist -name 'same-*.whl*' -type f -not -name '*.metadata') | cut -c-64";
    // The second time, the first has no job.
    for status in ["built", "cached"] {
        let builds = build(&bench, "'one.toml', 'two.toml'", 1);
        assert_eq!(
            [&builds[0]["status"], &builds[1]["status"]],
            [status, "failed"]
        );
        assert!(
            builds[1]["error"]["message"]
                .as_str()
                .unwrap()
                .contains("another build of this run"),
            "{builds}"
        );
        assert_eq!(builds[0]["artifacts"][0]["sha256"], bench.shell(published));
    }
    let alone = build(&bench, "'two.toml'", 0);
    assert_eq!(
        alone[0]["artifacts"][0]["sha256"],
        bench.shell(published),
        "a name is held for one run only"
    );
}
