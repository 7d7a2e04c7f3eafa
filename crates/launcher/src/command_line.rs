//! Reads a compiler's command line as GCC and clang do.

use crate::paths;
use crate::patterns::{Lazy, starts_with_any};
use serde::Serialize;

const SOURCE_ENDINGS: [&str; 7] = [".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".c"];
static LINKED: Lazy = Lazy::new(r"\.(o|obj|a|so[.0-9]*)$");
const INCLUDE_FLAGS: [&str; 4] = ["-I", "-isystem", "-idirafter", "-iquote"];
const TARGET_FLAGS: [&str; 3] = ["offload-arch=", "amdgpu-target=", "cuda-gpu-arch="];
/// Their value may be the next argument. So may that of any `-Xname`.
const WITH_VALUE: [&str; 17] = [
    "-I",
    "-D",
    "-U",
    "-o",
    "-x",
    "-B",
    "-isystem",
    "-idirafter",
    "-iquote",
    "-include",
    "-imacros",
    "-MF",
    "-MT",
    "-MQ",
    "-mllvm",
    "--param",
    "--output",
];

/// An argument, with its value where that is the next argument. An input file is one too.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flag {
    pub name: String,
    pub value: Option<String>,
    /// Whether it is a file that an `-x` makes a source, whatever its ending.
    has_language: bool,
}

impl Flag {
    pub fn new(word: impl Into<String>) -> Self {
        Self {
            name: word.into(),
            value: None,
            has_language: false,
        }
    }

    pub fn with_value(name: &str, value: &str) -> Self {
        Self {
            value: Some(value.into()),
            ..Self::new(name)
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.value)
    }

    /// In one word, which makes `-I x` and `-Ix` alike.
    pub fn joined(&self) -> String {
        self.words().map(String::as_str).collect()
    }

    pub fn starts_with(&self, prefixes: &[&str]) -> bool {
        starts_with_any(&self.name, prefixes)
    }

    /// What follows the first of those prefixes that it has.
    pub fn after(&self, prefixes: &[&str]) -> Option<&str> {
        let rest = prefixes.iter().find_map(|it| self.name.strip_prefix(it))?;
        Some(self.value.as_deref().unwrap_or(rest))
    }

    pub fn is_source(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        let has_ending = SOURCE_ENDINGS.iter().any(|it| name.ends_with(it));
        !name.starts_with('-') && (has_ending || self.has_language)
    }

    pub fn is_define(&self) -> bool {
        self.starts_with(&["-D", "-U"])
    }

    /// The folder that it puts on the include path.
    pub fn include_folder(&self) -> Option<&str> {
        self.after(&INCLUDE_FLAGS)
    }

    /// The GPU targets that it names, with commas between them.
    pub fn targets(&self) -> Option<&str> {
        let name = self.name.strip_prefix('-')?;
        let name = name.strip_prefix('-').unwrap_or(name);
        TARGET_FLAGS.iter().find_map(|it| name.strip_prefix(it))
    }
}

fn takes_value(arg: &str) -> bool {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let is_tool = |name: &str| !name.is_empty() && name.chars().all(is_in_word);
    WITH_VALUE.contains(&arg) || arg.strip_prefix("-X").is_some_and(is_tool)
}

fn joined_output(arg: &str) -> Option<&str> {
    let short = arg
        .strip_prefix("-o")
        .filter(|_| !arg.starts_with("-offload-"));
    let output = short.or(arg.strip_prefix("--output="))?;
    (!output.is_empty()).then_some(output)
}

/// Any spelling of the output gives `-o`.
pub fn flags_of(args: &[String]) -> Vec<Flag> {
    let mut flags = Vec::new();
    let mut rest = args.iter().map(String::as_str);
    while let Some(arg) = rest.next() {
        flags.push(if let Some(output) = joined_output(arg) {
            Flag::with_value("-o", output)
        } else if takes_value(arg) {
            let name = if arg == "--output" { "-o" } else { arg };
            Flag::with_value(name, rest.next().unwrap_or(""))
        } else {
            Flag::new(arg)
        });
    }
    let mut is_hip = false;
    for flag in &mut flags {
        is_hip = flag.after(&["-x"]).map_or(is_hip, |it| it == "hip");
        let is_other = |name: &str| !name.starts_with('-') && !LINKED.matches(name);
        flag.has_language = is_hip && is_other(&flag.name) && paths::is_file(&flag.name);
    }
    flags
}

pub fn words_of<'a>(flags: impl IntoIterator<Item = &'a Flag>) -> Vec<String> {
    flags.into_iter().flat_map(Flag::words).cloned().collect()
}

#[derive(Clone)]
pub struct CommandLine {
    pub program: String,
    args: Vec<String>,
    flags: Vec<Flag>,
}

impl CommandLine {
    pub fn new(program: &str, args: Vec<String>) -> Self {
        let (program, flags) = (program.into(), flags_of(&args));
        Self {
            program,
            args,
            flags,
        }
    }

    /// None if there is not even a program.
    pub fn of_words(words: &[String]) -> Option<Self> {
        let (program, args) = words.split_first()?;
        Some(Self::new(program, args.to_vec()))
    }

    /// The same compiler with other arguments.
    pub fn with_args(&self, args: Vec<String>) -> Self {
        Self::new(&self.program, args)
    }

    pub fn followed_by(&self, more: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let more = more.into_iter().map(Into::into);
        self.with_args(self.args.iter().cloned().chain(more).collect())
    }

    pub fn words(&self) -> Vec<String> {
        [std::slice::from_ref(&self.program), &self.args].concat()
    }

    pub fn args(&self) -> &[String] {
        &self.args
    }

    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    pub fn has_any(&self, wanted: &[&str]) -> bool {
        self.args.iter().any(|arg| wanted.contains(&arg.as_str()))
    }

    /// Whether it ends in a flag such as `-o`.
    pub fn lacks_last_value(&self) -> bool {
        let last = self.flags.last().and_then(|flag| flag.value.as_deref());
        last == Some("") && self.args.last().is_some_and(|arg| !arg.is_empty())
    }

    pub fn sources(&self) -> Vec<&str> {
        let sources = self.flags.iter().filter(|flag| flag.is_source());
        sources.map(|flag| flag.name.as_str()).collect()
    }

    pub fn only_source(&self) -> Option<&str> {
        let [source] = self.sources()[..] else {
            return None;
        };
        Some(source)
    }

    fn values_of(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> {
        let named = self.flags.iter().filter(move |flag| flag.name == name);
        named.filter_map(|flag| flag.value.as_deref())
    }

    /// Of several, the compiler takes the last.
    pub fn output(&self) -> Option<&str> {
        self.values_of("-o").rfind(|output| !output.is_empty())
    }

    /// What a compile with `-c` writes.
    pub fn object(&self) -> String {
        let source = self.sources().first().copied().unwrap_or_default();
        let default = || paths::with_extension(paths::name(source), "o");
        self.output().map_or_else(default, String::from)
    }

    /// Where the rule for make goes.
    pub fn depfile(&self) -> Option<&str> {
        self.values_of("-MF").next()
    }

    pub fn is_hip(&self) -> bool {
        let says_hip = |flag: &Flag| {
            flag.after(&["-x"]) == Some("hip") || flag.is_source() && flag.name.ends_with(".hip")
        };
        paths::name(&self.program).contains("hipcc") || self.flags.iter().any(says_hip)
    }

    pub fn include_folders(&self) -> impl Iterator<Item = &str> {
        let folders = self.flags.iter().filter_map(Flag::include_folder);
        folders.filter(|folder| !folder.is_empty())
    }

    pub fn forced_includes(&self) -> impl Iterator<Item = &str> {
        let flags = self.flags.iter();
        let names = flags.filter_map(|flag| flag.after(&["-include", "-imacros"]));
        names.filter(|name| !name.is_empty())
    }
}
