//! Matrix files on one machine. tests/cluster has them on Slurm.

use crate::support::*;
use serde_json::Value;

/// A recipe that needs no compiler.
fn write_recipe(bench: &Bench, name: &str, rest: &str) {
    bench.write(&format!("house/{name}/README"), "");
    bench.write(
        &format!("house/{name}.toml"),
        format!("format = 1\nname = '{name}'\nsource.path = '{name}'\n{rest}"),
    );
}

fn column(items: &Value, key: &str) -> Vec<String> {
    let of =
        |it: &Value| format!("{} {} {}", it["recipe"], it["targets"][0], it[key]).replace('"', "");
    items.as_array().unwrap().iter().map(of).collect()
}

#[test]
fn a_matrix_goes_on_after_a_failure_and_then_builds_only_what_is_missing_or_changed() {
    let bench = Bench::new();
    let base = "artifact = 'archive'\ngpu-code = false\nbuild.steps = ['cp README $PREFIX/base']";
    write_recipe(&bench, "base", base);
    write_recipe(
        &bench,
        "spiller",
        "artifact = 'archive'\nneeds = ['base.toml']",
    );
    bench.write(
        "house/spiller/spills.hip",
        format!(
            "#include <hip/hip_runtime.h>\n{}",
            include_str!("occupancy.hip")
        ),
    );
    write_recipe(&bench, "broken", "artifact = 'archive'");
    bench.write(
        "house/broken/a.hip",
        "#error </pre><script>alert(1)</script> ]]> \u{1}\n",
    );
    write_recipe(&bench, "later", &format!("needs = ['broken.toml']\n{base}"));
    bench.extension(&[("kernel.cu", KERNEL)]);
    let matrix = "\u{feff}format = 1\r\n\
        [matrix]\r\n\
        recipes = ['later.toml', 'spiller.toml', '../tiny']\r
        toolchains = ['OPEN']\r\ncards = ['z100l', 'Z100', 'gfx90a']\r
        [[exclude]]\r\n\
        recipe = 'Later'\r\n\
        card = 'gfx90a'\r\n\
        [[exclude]]\r\n\
        recipe = '../tiny'\r\n\
        card = 'Z100'\r\n";
    bench.write("house/Wheelhouse.TOML", matrix);
    let build = |more: &[&str]| {
        bench.run(
            &[
                &["build", "house/Wheelhouse.TOML", "--json", "--jobs", "8"],
                more,
            ]
            .concat(),
        )
    };

    let first = build(&[]).expect(1).json();
    let statuses = [
        "broken gfx906 failed",
        "later gfx906 failed",
        "base null built",
        "spiller gfx906 built",
        "spiller gfx90a built",
        "tiny gfx90a built",
    ];
    assert_eq!(column(&first["builds"], "status"), statuses);
    assert_eq!(
        first["builds"][1]["error"]["message"],
        "later needs broken, which failed"
    );
    assert_eq!(
        first["indexes"][0]["name"],
        "open.torch21.gfx90a.compileonly"
    );
    let page = std::fs::read_to_string(bench.path("dist/report.html")).unwrap();
    assert!(
        !page.contains("<script")
            && page.contains("&lt;script&gt;")
            && page.contains("spills(float"),
        "{page}"
    );
    let junit = "import xml.etree.ElementTree as E; r = E.parse('dist/junit.xml'); \
        print(len(r.findall('.//testcase')), len(r.findall('.//failure')), \
        '<script>' in r.find('.//failure').text)";
    assert_eq!(bench.shell(&format!("python3 -c \"{junit}\"")), "6 2 True");

    // Neither the cache nor the folder's place is needed to know what is done.
    bench.shell(
        "rm -r cache/results; mv dist moved; echo damage >> moved/open/spiller*gfx90a*.tar.gz",
    );
    bench.write(
        "house/broken/a.hip",
        format!(
            "#include <hip/hip_runtime.h>\n{}",
            include_str!("occupancy.hip")
        ),
    );
    let second = build(&["--out", "moved"]).expect(0).json();
    let rebuilt: Vec<_> = column(&second["builds"], "status")
        .into_iter()
        .filter(|it| it.ends_with("built"))
        .collect();
    assert_eq!(
        rebuilt,
        [
            "broken gfx906 built",
            "later gfx906 built",
            "spiller gfx90a built"
        ]
    );
    assert_eq!(
        second["builds"][4]["artifacts"][0]["sha256"],
        first["builds"][4]["artifacts"][0]["sha256"]
    );

    bench.write("house/base/README", "changed");
    let plan = build(&["--out", "moved", "--dry-run"]).expect(0).json();
    let to_build: Vec<_> = column(&plan["plan"], "action")
        .into_iter()
        .filter(|it| it.ends_with("build"))
        .collect();
    assert_eq!(
        to_build,
        [
            "base null build",
            "spiller gfx906 build",
            "spiller gfx90a build"
        ]
    );
}

#[test]
fn a_fetched_matrix_builds_offline() {
    let bench = Bench::new();
    let steps = "build.steps = ['python -c \"import six; print(six.__version__)\" > $PREFIX/six']";
    let rest = format!(
        "artifact = 'archive'\ngpu-code = false\npackages.python = ['six==1.15.0']\n{steps}"
    );
    write_recipe(&bench, "user", &rest);
    bench.write(
        "w.toml",
        "format = 1\nmatrix = { recipes = ['house/user.toml'], toolchains = ['open'] }",
    );
    let build = || bench.run(&["build", "w.toml", "--offline", "--json", "--gpu", "Z100L"]);
    let refusal = build().expect(1).report()["error"].to_string();
    assert!(refusal.contains("dcuforge fetch"), "{refusal}");
    bench.run(&["fetch", "w.toml"]).expect(0);
    build().expect(0);
    assert_eq!(
        bench.shell("tar xOf dist/open/user-*.tar.gz --wildcards '*six'"),
        "1.15.0"
    );
}

#[test]
fn a_dry_run_needs_no_engine_and_shows_which_jobs_ask_for_a_card() {
    let mut bench = Bench::bare();
    bench.set(
        "DOCKER_HOST",
        &format!("unix://{}", bench.text_path("absent.sock")),
    );
    let matrix = "format = 1\ntoolchain.lab.modules = ['dtk/25.04']
        matrix = { recipes = ['torch-scatter', 'torch-scatter==2.0.9'], toolchains = ['lab'], \
            cards = ['Z100L', 'K100_AI'] }
        slurm = { time = '2h', partition = 'cpu', \
            card.z100l = { partition = 'dcu', gres = 'dcu:1' } }";
    bench.write("w.toml", matrix);
    let plan = |more: &[&str]| {
        bench
            .run(&[&["build", "w.toml", "--dry-run", "--slurm"], more].concat())
            .expect(0)
            .stdout
    };
    let shown = plan(&["--memory", "8G"]).replace('\'', "");
    for line in [
        "build  torch-scatter==2.0.9 · lab · gfx928",
        "the builds of torch-scatter==2.1.2 (1) --partition=cpu --time=120 --mem=8192M\n",
        "the card tests of torch-scatter==2.1.2 (1) --partition=dcu --time=120 --mem=8192M \
         --gres=dcu:1\n",
        "4 to build, 0 to keep",
    ] {
        assert!(shown.contains(line), "{line}\n{shown}");
    }
    let all = plan(&["--gres", "dcu:2", "--gres-for-all"]);
    assert!(
        all.lines()
            .filter(|line| line.starts_with("array"))
            .all(|line| line.contains("--gres=")),
        "{all}"
    );
    assert!(!bench.path("dist").exists());
}

#[test]
fn a_faulty_matrix_is_refused_at_its_line() {
    let bench = Bench::bare();
    let axes =
        "matrix = { recipes = ['clinfo', 'vector-add'], toolchains = ['open'], cards = ['Z100L'] }";
    let many: Vec<_> = (0..400).map(|it| format!("t{it}")).collect();
    let tables: String = many
        .iter()
        .map(|name| format!("toolchain.{name}.image = 'x'\n"))
        .collect();
    let versions: Vec<_> = (0..300).map(|it| format!("a=={it}")).collect();
    for (text, words) in [
        (
            axes.replace("clinfo", "clinf"),
            &["w.toml:2:", "did you mean `clinfo`"][..],
        ),
        (
            axes.replace("open", "opn"),
            &["w.toml:2:", "did you mean `open`"],
        ),
        (
            axes.replace("Z100L", "Z1000L"),
            &["w.toml:2:", "unknown card"],
        ),
        (axes.replace("cards", "card"), &["did you mean `cards`"]),
        (
            format!("{axes}\nexclude = [{{ recipe = 'vector-ad' }}]"),
            &["w.toml:3:", "did you mean `vector-add`"],
        ),
        (
            format!("{axes}\nexclude = [{{ recipe = 'pocl' }}]"),
            &["pocl · open is excluded, and clinfo needs it"],
        ),
        (
            format!("{axes}\nexclude = [{{ toolchain = 'open' }}]"),
            &["nothing is left to build"],
        ),
        ("recipes = ['clinfo']".into(), &["[matrix]"]),
        (
            format!(
                "{tables}matrix = {{ recipes = {versions:?}, toolchains = {many:?}, \
                 cards = ['Z100L'] }}"
            ),
            &["limit of 100000"],
        ),
    ] {
        bench.write("w.toml", format!("format = 1\n{text}"));
        bench.run(&["build", "w.toml"]).refused(2, words);
    }
    bench.write("w.toml", format!("format = 1\n{axes}"));
    bench
        .run(&["build", "w.toml", "sgemm"])
        .refused(2, &["name it alone"]);
    bench.write("dist/report.html", "mine");
    bench
        .run(&["build", "w.toml"])
        .refused(2, &["report.html was not written by dcuforge"]);
}
