//! Finds a source's preamble: the toolchain's headers that it includes before its first line of
//! code, up to the last of torch's.
//!
//! Only that very sequence gives the plain compile's object. Another order, or one header more, can
//! change its host code. The directives of the project's own files are written into one outline,
//! and the real preprocessor picks its branches.

use crate::os_text::{self, os};
use crate::paths;
use crate::patterns::{Lazy, identifiers, starts_with_any};
use anyhow::Result;
use bstr::ByteSlice;
use includes::NamedBy;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;

pub const EXTENSION: &str = "<torch/extension.h>";
const TORCH: &str = "<torch/torch.h>";
/// Precompiling up to one of these saves much, and up to one of the next saves less.
const HEAVIEST: &[&str] = &["<torch/", "<ATen/ATen.h"];
const HEAVY: &[&str] = &["<ATen/", "<THH/"];
/// Beside one of these, no other header of torch's takes long.
const WHOLE_OF_TORCH: [&str; 3] = [EXTENSION, TORCH, "<torch/all.h>"];
/// Each includes the next. One stands for a file's list only if the list has no other large header.
const PARTS_OF_TORCH: [&str; 3] = ["<torch/script.h>", "<torch/types.h>", "<ATen/ATen.h>"];
const SMALL_OF_TORCH: [&str; 2] = ["<torch/library.h>", "<torch/serialize/tensor.h>"];
/// None of these configures torch's headers, as another library's might.
static MAY_FOLLOW_TORCH: Lazy = Lazy::new(concat!(
    r"^<(\w+|(torch|ATen|c10|TH\w*|pybind11|hip|hipcub|thrust|sys)/.*",
    r"|(Python|assert|ctype|errno|float|inttypes|limits|math|omp|std\w+|string|time|unistd)\.h)>$",
));

/// It may look beside the file that asks, and the outline lies elsewhere.
static LOCAL_HAS_INCLUDE: Lazy = Lazy::new(r"__has_include\w*\s*\(\s*[^<\s]");
/// With a step's number after it, this survives preprocessing.
const MARK: &str = "dcuforge_step_";
const MAX_STEPS: usize = 5000;
const MAX_DEPTH: usize = 30;

#[derive(Default)]
pub struct Preamble {
    /// Each in angle brackets.
    pub includes: Vec<String>,
    /// The macros that the project tests and defines on the way.
    pub tested: BTreeSet<String>,
    pub defined: BTreeSet<String>,
}

enum Step {
    /// An `#if`, with the names in the conditions of all its branches.
    Test(Vec<String>),
    /// A `#define` or `#undef`, with the macro's name and those in its body.
    Define(String, Vec<String>),
    /// Of one of the toolchain's headers.
    Include(String),
    /// Anything that could change a later header.
    Code,
}

impl Step {
    fn includes_one_of(&self, prefixes: &[&str]) -> bool {
        matches!(self, Self::Include(name) if starts_with_any(name, prefixes))
    }
}

/// Its word, and the rest of the line.
fn directive(line: &str) -> Option<(&str, &str)> {
    let text = line.trim().strip_prefix('#')?.trim_start();
    let end = text.find(|it: char| !it.is_alphanumeric() && it != '_');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    Some((word, rest.trim_start()))
}

fn definition(text: &str) -> Step {
    if LOCAL_HAS_INCLUDE.matches(text) {
        return Step::Code;
    }
    let mut names = identifiers(text).map(String::from);
    Step::Define(names.next().unwrap_or_default(), names.collect())
}

/// A source's directives, each after a mark.
pub struct Outline<'a> {
    search_path: &'a [String],
    is_users: &'a dyn Fn(&str) -> bool,
    lines: Vec<String>,
    steps: Vec<Step>,
}

impl<'a> Outline<'a> {
    pub fn of(
        source: &str,
        search_path: &'a [String],
        is_users: &'a dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let (lines, steps) = (Vec::new(), Vec::new());
        let mut outline = Self {
            search_path,
            is_users,
            lines,
            steps,
        };
        outline.add_file(source, 0)?;
        Ok(outline)
    }

    fn mark(&mut self, step: Step) {
        self.lines.push(format!("{MARK}{}", self.steps.len()));
        self.steps.push(step);
    }

    fn mark_code(&mut self) {
        let ends_in_mark = self.lines.last().is_some_and(|it| it.starts_with(MARK));
        if !(ends_in_mark && matches!(self.steps.last(), Some(Step::Code))) {
            self.mark(Step::Code);
        }
    }

    fn add_condition(&mut self, test: usize, condition: &str) {
        match &mut self.steps[test] {
            step if LOCAL_HAS_INCLUDE.matches(condition) => *step = Step::Code,
            Step::Test(names) => names.extend(identifiers(condition).map(String::from)),
            _ => {}
        }
    }

    fn own_header(&self, name: &str, is_quoted: bool, includer: &str) -> Option<String> {
        let beside = paths::join(paths::folder(includer), name);
        if is_quoted && paths::is_file(&beside) {
            return Some(beside);
        }
        let mut places = self.search_path.iter().map(|it| paths::join(it, name));
        let found = places.find(|place| paths::is_file(place));
        found.filter(|found| (self.is_users)(found))
    }

    fn add_include(&mut self, operand: &str, includer: &str, depth: usize) -> Result<()> {
        let header = includes::header_name(operand.as_bytes(), NamedBy::Include);
        let Some(header) = header.filter(|header| header.name.len() + 2 == operand.len()) else {
            self.mark(Step::Code);
            return Ok(());
        };
        let name = header.name.to_str_lossy();
        match self.own_header(&name, header.is_quoted, includer) {
            Some(own) if depth < MAX_DEPTH && self.steps.len() < MAX_STEPS => {
                self.add_file(&own, depth + 1)?;
            }
            Some(_) => self.mark(Step::Code),
            None => self.mark(Step::Include(format!("<{name}>"))),
        }
        Ok(())
    }

    fn add_file(&mut self, path: &str, depth: usize) -> Result<()> {
        let text = os_text::of_bytes(&includes::logical_lines(&fs_err::read(os(path))?));
        let guard = format!("dcuforge_once_{}", fs_err::metadata(os(path))?.ino());
        self.lines.push(format!("#ifndef {guard}"));
        let mut open_tests = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            match (directive(line), open_tests.last()) {
                (Some(("if" | "ifdef" | "ifndef", condition)), _) => {
                    let test = self.steps.len();
                    self.mark(Step::Test(Vec::new()));
                    self.add_condition(test, condition);
                    open_tests.push(test);
                    self.lines.push(line.into());
                }
                (Some(("elif" | "elifdef" | "elifndef" | "else", condition)), Some(test)) => {
                    self.add_condition(*test, condition);
                    self.lines.push(line.into());
                }
                (Some(("endif", _)), Some(_)) => {
                    open_tests.pop();
                    self.lines.push(line.into());
                }
                (Some(("define" | "undef", rest)), _) => {
                    self.mark(definition(rest));
                    self.lines.push(line.into());
                }
                (Some(("pragma", "once")), _) => self.lines.push(format!("#define {guard}")),
                (Some(("include", operand)), _) => self.add_include(operand, path, depth)?,
                (Some(("line", _) | ("", "")), _) => {}
                (_, Some(_)) => self.mark_code(),
                (_, None) => {
                    self.mark_code();
                    break;
                }
            }
        }
        self.lines.push("#endif".into());
        Ok(())
    }

    fn taken_steps(&self, preprocess: impl FnOnce(&str) -> Result<String>) -> Result<Vec<&Step>> {
        if !self.steps.iter().any(|step| matches!(step, Step::Test(_))) {
            return Ok(self.steps.iter().collect());
        }
        let output = preprocess(&(self.lines.join("\n") + "\n"))?;
        let numbers = identifiers(&output).filter_map(|word| word.strip_prefix(MARK)?.parse().ok());
        Ok(numbers.filter_map(|at: usize| self.steps.get(at)).collect())
    }

    /// None if it has none of torch's headers.
    pub fn preamble(
        &self,
        preprocess: impl FnOnce(&str) -> Result<String>,
    ) -> Result<Option<Preamble>> {
        let is_heavy = |step: &Step| step.includes_one_of(HEAVIEST) || step.includes_one_of(HEAVY);
        if !self.steps.iter().any(is_heavy) {
            return Ok(None);
        }
        let mut taken = self.taken_steps(preprocess)?;
        let first_code = taken.iter().position(|step| matches!(step, Step::Code));
        taken.truncate(first_code.unwrap_or(taken.len()));
        let last_of = |prefixes| {
            taken
                .iter()
                .rposition(|step| step.includes_one_of(prefixes))
        };
        let last = last_of(HEAVIEST).or_else(|| last_of(HEAVY));
        Ok(last.map(|last| Preamble::of(&taken[..=last])))
    }
}

/// The header of torch's that stands for all those in the list.
fn largest_of(includes: &[&str]) -> Option<usize> {
    let heaviest = includes.iter().filter(|it| starts_with_any(it, HEAVIEST));
    let heaviest: Vec<&str> = heaviest.copied().collect();
    let is_known = |name: &&str| PARTS_OF_TORCH.contains(name) || SMALL_OF_TORCH.contains(name);
    let ranked = match heaviest[..] {
        [only] => vec![only],
        _ if heaviest.iter().all(is_known) => PARTS_OF_TORCH.into(),
        _ => WHOLE_OF_TORCH.into(),
    };
    let place_of = |name: &&str| includes.iter().position(|it| it == name);
    ranked.iter().find_map(place_of)
}

impl Preamble {
    fn of(steps: &[&Step]) -> Self {
        let mut preamble = Self::default();
        let mut bodies: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
        let mut pending = Vec::new();
        for step in steps {
            match step {
                Step::Test(names) => pending.extend(names),
                Step::Define(name, body) => bodies.entry(name).or_default().extend(body),
                Step::Include(name) if !preamble.includes.contains(name) => {
                    preamble.includes.push(name.clone());
                }
                Step::Include(_) | Step::Code => {}
            }
        }
        // To test a macro is to test those in its body.
        while let Some(name) = pending.pop() {
            if preamble.tested.insert(name.clone()) {
                pending.extend(bodies.get(name).into_iter().flatten());
            }
        }
        preamble.defined = bodies.into_keys().cloned().collect();
        preamble
    }

    /// Leaves the largest of torch's headers alone, so that files with other lists share it.
    pub fn put_torch_first(&mut self, is_extension: bool) {
        // In an extension, torch.h is extension.h.
        let names = self.includes.iter().map(|name| match name.as_str() {
            TORCH if is_extension => EXTENSION,
            name => name,
        });
        let names: Vec<_> = names.collect();
        if let Some(largest) = largest_of(&names)
            && names[..largest]
                .iter()
                .all(|it| MAY_FOLLOW_TORCH.matches(it))
        {
            self.includes = vec![names[largest].into()];
        }
    }
}

#[cfg(test)]
mod tests;
