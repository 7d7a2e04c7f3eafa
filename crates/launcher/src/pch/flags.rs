//! Which of a compile's flags shape a precompiled header.

use crate::cache::disk::Snapshot;
use crate::command_line::Flag;
use crate::compilation::Compilation;
use crate::patterns::identifiers;
use crate::{paths, work};
use std::collections::{BTreeMap, BTreeSet};

/// These mean the same when they are written in one word with their value.
const JOINABLE: [&str; 8] = [
    "-I",
    "-D",
    "-U",
    "-B",
    "-x",
    "-isystem",
    "-idirafter",
    "-include",
];

/// The value of each macro. None is for one that is undefined.
pub type Defines = BTreeMap<String, Option<String>>;

/// What each macro is in the end.
pub fn defines_of(flags: &[Flag]) -> Defines {
    let mut defines = Defines::new();
    for flag in flags {
        if let Some(text) = flag.after(&["-D", "-U"]) {
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            let is_defined = flag.starts_with(&["-D"]);
            defines.insert(name.into(), is_defined.then(|| value.into()));
        }
    }
    defines
}

pub fn flags_for(defines: &Defines) -> impl Iterator<Item = Flag> {
    defines.iter().map(|(name, value)| match value {
        Some(value) => Flag::new(format!("-D{name}={value}")),
        None => Flag::new(format!("-U{name}")),
    })
}

/// The macros that the headers name, and those that the values of these name.
pub fn reaching(defines: &Defines, is_in_headers: impl Fn(&str) -> bool) -> Defines {
    fn without_parameters(name: &str) -> &str {
        name.split_once('(').map_or(name, |(name, _)| name)
    }
    let in_headers = |name: &&String| is_in_headers(without_parameters(name));
    let mut pending: Vec<_> = defines.keys().filter(in_headers).collect();
    let mut reached = Defines::new();
    while let Some(name) = pending.pop() {
        let value = &defines[name];
        if reached.insert(name.clone(), value.clone()).is_none() {
            let named: BTreeSet<_> = identifiers(value.as_deref().unwrap_or("")).collect();
            pending.extend(
                defines
                    .keys()
                    .filter(|it| named.contains(without_parameters(it))),
            );
        }
    }
    reached
}

pub fn has_werror(flags: &[Flag]) -> bool {
    flags.iter().any(|flag| flag.starts_with(&["-Werror"]))
}

fn optimization_level(flags: &[Flag], call: &Compilation) -> Flag {
    let given = flags.iter().rfind(|flag| flag.starts_with(&["-O"]));
    Flag::new(match given.map(|flag| flag.name.as_str()) {
        Some("-O1" | "-O2") if !call.is_gcc() => "-O3",
        Some(level) => level,
        None if call.is_hip => "-O3",
        None => "-O0",
    })
}

/// Flags that give the same precompiled header, with no folder of the user's and in one spelling.
pub fn without_project(flags: &[Flag], call: &Compilation, disk: &Snapshot) -> Vec<Flag> {
    let do_warnings_matter = has_werror(flags);
    let mut kept = vec![optimization_level(flags, call)];
    for flag in flags {
        let is_own_folder = flag
            .include_folder()
            .is_some_and(|it| disk.is_own_folder(it));
        let is_warning = flag.starts_with(&["-W"]) && !flag.name.contains(',');
        if is_own_folder || flag.starts_with(&["-O"]) || is_warning && !do_warnings_matter {
            continue;
        }
        let is_joinable = JOINABLE.contains(&flag.name.as_str());
        kept.push(if is_joinable {
            Flag::new(flag.joined())
        } else {
            flag.clone()
        });
    }
    kept
}

/// Those for its key. Macros count by the survey, and the folders of the project and of shims by
/// what is found there.
pub fn shaping(flags: &[Flag], call: &Compilation, disk: &Snapshot) -> Vec<Flag> {
    let shims = [work::shims()];
    let is_shims = |flag: &Flag| {
        flag.include_folder()
            .is_some_and(|it| paths::is_within(it, &shims))
    };
    let mut kept = without_project(flags, call, disk);
    kept.retain(|flag| !flag.is_define() && !is_shims(flag));
    kept
}
