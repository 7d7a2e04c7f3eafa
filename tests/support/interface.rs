//! All that a program may rely on, read off a binary:
//! commands, flags, JSON keys with their types, and exit codes.

use super::{Bench, KERNEL, OPEN_IMAGE};
use regex::Regex;
use serde_json::Value;
use std::collections::BTreeSet;

/// Spellings that no help shows, each in a command line that ends at once.
const HIDDEN: [&str; 4] = [
    "build --rocm-root x",
    "inspect --arch x",
    "build --engine singularity",
    "build --host-compiler gcc",
];

pub fn commands(bench: &Bench) -> Vec<String> {
    let (help, line) = (
        bench.run(&["--help"]).expect(0).stdout,
        Regex::new(r"(?m)^  ([a-z]+)  +\S").unwrap(),
    );
    line.captures_iter(&help)
        .map(|found| found[1].to_string())
        .filter(|name| name != "help")
        .collect()
}

fn flags(bench: &Bench) -> BTreeSet<String> {
    let (mut seen, flag) = (
        BTreeSet::new(),
        Regex::new(r"(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)( <)?").unwrap(),
    );
    for command in commands(bench) {
        for found in flag.captures_iter(&bench.run(&[&command, "--help"]).expect(0).stdout) {
            let value = if found.get(3).is_some() { " VALUE" } else { "" };
            seen.extend(
                [found.get(1), found.get(2)]
                    .iter()
                    .flatten()
                    .map(|it| format!("{command} {}{value}", it.as_str())),
            );
        }
    }
    let is_taken = |line: &&str| {
        bench
            .run(&line.split(' ').chain(["--help"]).collect::<Vec<_>>())
            .code
            == 0
    };
    seen.extend(HIDDEN.into_iter().filter(is_taken).map(String::from));
    seen
}

fn add_keys(path: String, value: &Value, seen: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, it)| add_keys(format!("{path}.{key}"), it, seen)),
        Value::Array(items) if items.is_empty() => _ = seen.insert(format!("{path}[]")),
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_keys(format!("{path}[]"), item, seen)),
        Value::Null => _ = seen.insert(format!("{path} null")),
        Value::Bool(_) => _ = seen.insert(format!("{path} boolean")),
        Value::Number(_) => _ = seen.insert(format!("{path} number")),
        Value::String(_) => _ = seen.insert(format!("{path} text")),
    }
}

fn write_inputs(bench: &Bench) {
    let shuffle = "__global__ void sum(float* x) { \
        *x += __shfl_down_sync(~0u, *x, warpSize / 2) + threadIdx.x % 32; }";
    let for_a_warning = "const char* changed = __TIMESTAMP__;";
    bench.extension(&[("kernel.cu", &format!("{KERNEL}{shuffle}\n{for_a_warning}"))]);
    bench.archive_recipe("base", "test.card = ['true']");
    bench.archive_recipe("app", "needs = ['base']");
    bench.archive_recipe("broken", "");
    bench.shell(
        "sed -i 's/cp README/cp absent/' broken.toml; cp -r base fork; echo changed > fork/README",
    );
    bench.write(
        "w.toml",
        format!(
            "format = 1\n\
             toolchain.lab.image = '{OPEN_IMAGE}'\n\
             matrix = {{ recipes = ['app.toml', 'broken.toml'], toolchains = ['lab'] }}"
        ),
    );
    bench.write("requirements.txt", "torch\nnvidia-cublas-cu12\n--pre\n");
    bench.write(
        "build.log",
        "a.hip:1:10: fatal error: 'cuda_runtime.h' file not found\n",
    );
    bench.write(
        "host/sys/class/kfd/kfd/topology/nodes/0/properties",
        "simd_count 240\nvendor_id 7572\ndevice_id 21943\n",
    );
}

/// One fact a line. It builds with the open image by its name, which every release can.
pub fn observe(bench: &Bench) -> BTreeSet<String> {
    write_inputs(bench);
    let mut seen = flags(bench);
    for line in [
        "list",
        "explain inline-ptx",
        "diagnose build.log",
        "diagnose absent.log",
        "doctor --engine docker",
        "build tiny IMAGE --lanes 64 --inplace",
        "build base.toml broken.toml IMAGE",
        "build -r requirements.txt IMAGE",
        "build base.toml --image dcuforge/absent --offline",
        "build w.toml",
        "build w.toml --dry-run --slurm --engine docker",
        "inspect dist/*.whl --gpu Z100L IMAGE",
        "rebuild dist/base* --source base IMAGE",
        "rebuild dist/base* --source fork IMAGE",
        "test dist/base* IMAGE",
        "index --allow-compile-only",
        "clean --dry-run --engine docker",
    ] {
        let words = bench.shell(&format!(
            "echo {} --json",
            line.replace("IMAGE", &format!("--image {OPEN_IMAGE}"))
        ));
        let run = bench.run(&words.split(' ').collect::<Vec<_>>());
        seen.insert(format!("exit {}: {line}", run.code));
        if !run.stdout.is_empty() {
            add_keys(
                format!("json {} ", line.split(' ').next().unwrap()),
                &run.json(),
                &mut seen,
            );
        }
    }
    seen
}

pub fn as_text(facts: &BTreeSet<String>) -> String {
    facts.iter().map(|fact| format!("{fact}\n")).collect()
}
