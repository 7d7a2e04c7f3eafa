//! Finds the lines that assume 32 lanes in source that knows HIP, and so may run on 64.

mod conditions;
mod hints;
#[cfg(test)]
mod tests;

pub use conditions::Preprocess;

use crate::error::Result;
use crate::model::{Place, place_of};
use conditions::{Answers, Branches, Condition, Directive};
use cuda::width::crosses_lanes;
use hints::Hint;
use includes::without_comments_and_literals;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

static CONDITIONAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*#\s*((?:el)?if(?:n?def)?|else|endif)\b(.*)").expect("valid"));

/// A line that matters.
enum Line {
    Directive(Directive),
    CrossesLanes,
    Hint(Hint, Place),
}

/// All files of one last name, which is all that an #include reliably tells.
#[derive(Default)]
struct File {
    knows_hip: bool,
    includes: Vec<String>,
    lines: Vec<Vec<Line>>,
}

#[derive(Default)]
pub struct Scan(BTreeMap<String, File>);

fn last_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).into()
}

/// `rest` has the lines after this one, for a condition that goes on there.
fn directive_in<'a>(line: &str, mut rest: impl Iterator<Item = &'a str>) -> Option<Directive> {
    let parts = CONDITIONAL.captures(line)?;
    let (word, mut text) = (&parts[1], parts[2].to_string());
    while text.ends_with('\\') {
        text.pop();
        text += rest.next().unwrap_or_default();
    }
    Some(match word {
        "endif" => Directive::End,
        "else" => Directive::Else(None),
        _ if word.starts_with("el") => Directive::Else(Condition::of(word, &text)),
        _ => Directive::If(Condition::of(word, &text)),
    })
}

fn lines_of(path: &str, text: &str) -> Vec<Line> {
    let code = without_comments_and_literals(text.as_bytes());
    let code = String::from_utf8_lossy(&code);
    let (mut lines, mut rest) = (Vec::new(), code.lines().enumerate());
    while let Some((index, line)) = rest.next() {
        if let Some(directive) = directive_in(line, rest.by_ref().map(|(_, line)| line)) {
            lines.push(Line::Directive(directive));
            continue;
        }
        if crosses_lanes(line.as_bytes()) {
            lines.push(Line::CrossesLanes);
        }
        if let Some(hint) = hints::hint_in(line) {
            lines.push(Line::Hint(hint, place_of(path, index, line)));
        }
    }
    if lines.iter().all(|line| matches!(line, Line::Directive(_))) {
        return Vec::new();
    }
    lines
}

impl File {
    fn has(&self, is_it: impl Fn(&Line) -> bool) -> bool {
        self.lines.iter().flatten().any(is_it)
    }

    fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.lines.iter().flatten().filter_map(|line| match line {
            Line::Directive(directive) => directive.condition(),
            _ => None,
        })
    }

    fn drop_skipped_lines(&mut self, answers: &Answers) {
        for lines in &mut self.lines {
            let mut branches = Branches::default();
            lines.retain(|line| {
                if let Line::Directive(directive) = line {
                    branches.follow(directive, answers);
                }
                !branches.is_skipped()
            });
        }
    }
}

fn assuming_32(lines: &[Line]) -> impl Iterator<Item = Place> {
    let is_step_of_32 = |line: &Line| matches!(line, Line::Hint(Hint::StepOf32, _));
    let has_step_of_32 = lines.iter().any(is_step_of_32);
    lines.iter().filter_map(move |line| match line {
        Line::Hint(Hint::Lanes32, place) => Some(place.clone()),
        Line::Hint(Hint::StepOf16, place) if !has_step_of_32 => Some(place.clone()),
        _ => None,
    })
}

impl Scan {
    pub fn add(&mut self, path: &str, text: &str) {
        let file = self.0.entry(last_name(path)).or_default();
        for header in includes::included(text.as_bytes()) {
            file.includes
                .push(last_name(&String::from_utf8_lossy(header.name)));
        }
        file.knows_hip |= hints::knows_hip(path, text);
        file.lines.push(lines_of(path, text));
    }

    /// The files that `is_seed` picks, those that include them, and all that these include.
    fn joined_to(&self, is_seed: impl Fn(&File) -> bool) -> BTreeSet<&String> {
        let mut includers: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
        let mut seeds = BTreeSet::new();
        for (name, file) in &self.0 {
            for included in &file.includes {
                includers.entry(included).or_default().push(name);
            }
            if is_seed(file) {
                seeds.insert(name);
            }
        }
        let users = closure(seeds, |name| includers.get(name).cloned());
        closure(users, |name| {
            Some(self.0.get(name)?.includes.iter().collect())
        })
    }

    /// The ported files that are joined to an exchange between lanes.
    fn relevant(&self) -> Vec<&File> {
        let exchanging = self.joined_to(|file| file.has(|line| matches!(line, Line::CrossesLanes)));
        let ported = self.joined_to(|file| file.knows_hip);
        exchanging
            .intersection(&ported)
            .filter_map(|name| self.0.get(*name))
            .collect()
    }

    /// Those of the relevant files, in the branches that HIP may take.
    pub fn finish(mut self, preprocess: Preprocess) -> Result<Vec<Place>> {
        let relevant = self.relevant();
        if !relevant
            .iter()
            .any(|file| file.has(|line| matches!(line, Line::Hint(..))))
        {
            return Ok(Vec::new());
        }
        let answers = Answers::ask(
            self.0.values().flat_map(File::conditions).collect(),
            preprocess,
        )?;
        for file in self.0.values_mut() {
            file.drop_skipped_lines(&answers);
        }
        let files = self.relevant().into_iter().flat_map(|file| &file.lines);
        Ok(files.flat_map(|lines| assuming_32(lines)).collect())
    }
}

fn closure<'a>(
    mut found: BTreeSet<&'a String>,
    next: impl Fn(&String) -> Option<Vec<&'a String>>,
) -> BTreeSet<&'a String> {
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(name) = pending.pop() {
        pending.extend(
            next(name)
                .into_iter()
                .flatten()
                .filter(|other| found.insert(other)),
        );
    }
    found
}
