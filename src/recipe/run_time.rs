//! Sources with no build file. Many of them compile their operators while they run.

use crate::error::Error;
use crate::model::{Origin, Place, listed, place_of};
use crate::source::{files_in, text_of};
use regex::Regex;
use std::path::Path;

/// The likeliest first.
const SCRIPT_NAMES: [&str; 4] = ["train", "main", "run", "demo"];

/// The calls of torch's `load` and `load_inline` in a script.
fn calls_in(file: &str, script: &str) -> Vec<Place> {
    let valid = |pattern: &str| Regex::new(pattern).expect("valid");
    if !script.contains("cpp_extension") {
        return Vec::new();
    }
    let mut names = vec![r"cpp_extension\s*\.\s*load(?:_inline)?".to_string()];
    for alias in valid(r"cpp_extension\s+as\s+(\w+)").captures_iter(script) {
        names.push(format!(r"\b{}\.load(?:_inline)?", &alias[1]));
    }
    for import in valid(r"cpp_extension\s+import\s+(\([^)]*|.*)").captures_iter(script) {
        for name in valid(r"\b(load(?:_inline)?)\b(?:\s+as\s+(\w+))?|\*").captures_iter(&import[1])
        {
            names.push(format!(
                r"(?:^|[^\w.]){}",
                name.get(2).or(name.get(1)).map_or("load", |it| it.as_str())
            ));
        }
    }
    let Ok(call) = Regex::new(&format!(r"(?:{})\s*\(", names.join("|"))) else {
        return Vec::new();
    };
    let has_call = |line: &str| {
        call.is_match(line.split('#').next().unwrap_or(line)) && !line.contains("def ")
    };
    script
        .lines()
        .enumerate()
        .filter(|(_, line)| has_call(line))
        .map(|(at, line)| place_of(file, at, line))
        .collect()
}

fn scripts_in(folder: &Path, depth: usize) -> impl Iterator<Item = (String, String)> {
    let scripts =
        files_in(folder, depth).filter(|path| path.extension().is_some_and(|it| it == "py"));
    scripts.filter_map(move |path| {
        Some((
            path.strip_prefix(folder).ok()?.to_str()?.into(),
            text_of(&path)?,
        ))
    })
}

pub struct RunTimeLoads {
    calls: Vec<Place>,
    script: Option<String>,
}

impl RunTimeLoads {
    pub fn find(folder: &Path, depth: usize) -> Option<Self> {
        let calls: Vec<_> = scripts_in(folder, depth)
            .flat_map(|(file, text)| calls_in(&file, &text))
            .collect();
        let rank = |name: &String| {
            SCRIPT_NAMES
                .iter()
                .position(|it| name.starts_with(it))
                .unwrap_or(usize::MAX)
        };
        let at_top = scripts_in(folder, 1)
            .map(|(name, _)| name)
            .filter(|it| !it.starts_with('_') && it != "setup.py");
        let script = at_top.min_by_key(|name| (rank(name), name.len()));
        (!calls.is_empty()).then_some(Self { calls, script })
    }

    pub fn described(&self) -> String {
        format!(
            "it compiles its operators while it runs, with torch's load():{}",
            listed(&self.calls)
        )
    }

    /// `flags` name the toolchain and the cards.
    pub fn command(&self, origin: &Origin, flags: &[String]) -> String {
        let quoted = |words: Vec<&str>| shlex::try_join(words).unwrap_or_default();
        let script = self.script.as_deref().unwrap_or("SCRIPT.py");
        let flags = flags.iter().map(String::as_str);
        let run = quoted(
            ["dcuforge", "run"]
                .into_iter()
                .chain(flags)
                .chain(["--", "python", script])
                .collect(),
        );
        match origin {
            Origin::Folder(folder) if std::env::current_dir().is_ok_and(|it| it == *folder) => run,
            Origin::Folder(folder) => {
                format!("{} && {run}", quoted(vec!["cd", &folder.to_string_lossy()]))
            }
            _ => format!("{run}  # in a copy of that source"),
        }
    }
}

/// Why a source with no build file is not built.
pub fn refusal(origin: &Origin, loads: Option<RunTimeLoads>, flags: &[String]) -> Error {
    let lack =
        format!("{origin} has neither a setup.py nor a pyproject.toml, CMakeLists.txt or Makefile");
    match loads {
        Some(loads) => Error::usage(format!("{lack}\n  {}", loads.described())).hint(format!(
            "there is no wheel to build. Run your script through dcuforge, which repairs those \
             compiles:\n  {}",
            loads.command(origin, flags)
        )),
        None => Error::usage(lack).hint(
            "name the folder that has one, or write a recipe with `subdirectory` or `steps`.",
        ),
    }
}

#[test]
fn a_call_is_found_under_any_name_and_other_loads_are_not() {
    for (import, call) in [
        ("from torch.utils.cpp_extension import load", "op = load("),
        (
            "from torch.utils.cpp_extension import (\n  CUDA_HOME, load_inline as jit)",
            "op = jit('a')",
        ),
        (
            "import torch.utils.cpp_extension",
            "torch.utils.cpp_extension.load(name='a')",
        ),
        (
            "from torch.utils import cpp_extension as ext",
            "return ext.load ('a')",
        ),
    ] {
        let script = format!("{import}\nweights = torch.load(path)  # load(path)\n{call}\n");
        assert_eq!(
            calls_in("op.py", &script),
            [place_of("op.py", import.lines().count() + 1, call)]
        );
    }
    assert_eq!(calls_in("a.py", "from json import load\nload(file)"), []);
}
