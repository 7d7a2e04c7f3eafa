//! What Rust and python/ must agree on. The unit tests of python/ are in tests/runtime.

use crate::support::*;
use serde_json::json;

/// A user's rules, so that one quick build finds a change of flags and an edit.
const FLAG_RULE: &str = r#"format = 1
cause = 'A macro is missing.'
signature = [{ pattern = 'error: #error needs a flag' }]
[[remedy]]
[remedy.fix.flags]
compiler = 'host'
add = ['-DFLAG']
drop = ['-a']
drop-with-value = ['-b']
replace = { '-d' = '-e' }
"#;
const EDIT_RULE: &str = r#"format = 1
cause = 'A line is in the way.'
signature = [{ pattern = 'error: #error needs an edit' }]
[[remedy]]
fix.edit = { name = 'no error', files = 'a\.cpp', find = '#error needs an edit', replace = '' }
"#;

/// Prints the whole plan, once each key that the loader reads has the type that it declares.
const PRINT_PLAN: &str = r#"
import dcuforge_plan, json, typing

def checked(value, kind):
    origin = getattr(kind, "__origin__", None)
    if origin is typing.Union:
        return None if value is None else checked(value, kind.__args__[0])
    assert type(value) is (origin or kind), (value, kind)
    if origin is list:
        return [checked(it, kind.__args__[0]) for it in value]
    if origin is dict:
        return {key: checked(it, kind.__args__[1]) for key, it in value.items()}
    if isinstance(value, tuple):
        fields = kind.__annotations__.items()
        return {name: checked(getattr(value, name), it) for name, it in fields}
    return value

loaded = checked(dcuforge_plan.load(), dcuforge_plan.Plan)
with open(dcuforge_plan.ROOT + "/plan.json", "rb") as file:
    print(json.dumps({**json.load(file), **loaded}))
"#;

#[test]
fn the_loader_reads_its_keys_of_a_plan_that_a_build_wrote() {
    let bench = Bench::new();
    bench.write("config/rules/needs-flag.toml", FLAG_RULE);
    bench.write("config/rules/needs-edit.toml", EDIT_RULE);
    bench.write(
        "tiny/a.cpp",
        "#ifndef FLAG\n#error needs a flag\n#endif\n#error needs an edit\n",
    );
    // Only a setup.py that names git is told its history.
    bench.write(
        "tiny/setup.py",
        "import setuptools  # 'git'\nsetuptools.setup(name='tiny', version='1', py_modules=[])\n",
    );
    bench.write(
        "tiny.toml",
        "format = 1\nname = 'tiny'\ngpu-code = false\nsource.path = 'tiny'
        build.shims = ['half-math']
        build.steps = ['$CXX -c a.cpp', 'python setup.py -q bdist_wheel']",
    );
    let date = "2024-01-02T03:04:05+08:00";
    let commit = bench.shell(&format!(
        "cd tiny; git init -q; git add .; GIT_COMMITTER_DATE={date} git commit -qm first
        git tag v1; git rev-parse HEAD"
    ));
    bench.build("tiny.toml", &[]).expect(0);

    let command = ["--jobs", "3", "--", "python", "-c", PRINT_PLAN];
    let plan = bench
        .run(&[&["shell", "tiny.toml"], &OPEN[..], &command].concat())
        .expect(0)
        .json();
    assert_eq!(
        plan["targets"],
        json!([{"id": "gfx906", "name": "gfx906", "lanes": 64}])
    );
    assert_eq!(plan["jobs"], 3);
    let shim_folders = format!("{} {}", plan["overlays"], plan["leading_flags"]);
    assert!(shim_folders.contains("/shims/half-math-"), "{plan}");
    let change = json!({
        "name": null, "compiler": "host", "link": false,
        "add": ["-DFLAG"], "drop": ["-a"], "drop-with-value": ["-b"], "replace": {"-d": "-e"},
    });
    assert_eq!(plan["flags"], json!([change]));
    let edit = json!({
        "name": "no error", "files": r"a\.cpp", "find": "#error needs an edit", "replace": "",
    });
    assert_eq!(plan["edits"], json!([edit]));
    let history = json!({
        "commit": commit, "describe": format!("v1-0-g{}", &commit[..7]), "commits": "1",
        "date": date, "is_dirty": false,
    });
    assert_eq!(plan["histories"], json!({"": history}));
}
