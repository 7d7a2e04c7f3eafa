//! The Python modules of a wheel that are worth importing as a check.

use std::collections::BTreeSet;

/// Such packages get into wheels by `find_packages()`, and importing them may run anything.
const NOT_FOR_USERS: [&str; 9] = [
    "test",
    "tests",
    "example",
    "examples",
    "docs",
    "benchmark",
    "benchmarks",
    "scripts",
    "setup",
];

#[derive(Default)]
pub struct Modules {
    /// Extension modules, and the top-level packages that hold a library.
    compiled: BTreeSet<String>,
    packages: BTreeSet<String>,
    single_files: BTreeSet<String>,
}

/// Where pip puts a wheel's member, within the folder of packages.
pub fn as_installed(member: &str) -> &str {
    let moved = member
        .split_once(".data/platlib/")
        .or_else(|| member.split_once(".data/purelib/"));
    moved.map_or(member, |(_, rest)| rest)
}

/// The folders of a member as it is installed, and its file's name. None if Python could not name
/// it.
fn parts_of(member: &str) -> Option<(Vec<&str>, &str)> {
    let mut folders: Vec<_> = as_installed(member).split('/').collect();
    let file = folders.pop()?;
    let is_name =
        |text: &str| !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || it == '_');
    (folders.iter().all(|it| is_name(it)) && is_name(file.split('.').next()?))
        .then_some((folders, file))
}

impl Modules {
    pub(super) fn add_binary(&mut self, member: &str, bytes: &[u8]) {
        let Some((folders, file)) = parts_of(member).filter(|(_, file)| file.ends_with(".so"))
        else {
            return;
        };
        let stem = file.split('.').next().unwrap_or(file);
        self.compiled
            .extend(folders.first().map(ToString::to_string));
        // A library of operators has no such function, and its package loads it.
        if memchr::memmem::find(bytes, format!("PyInit_{stem}\0").as_bytes()).is_some() {
            self.compiled
                .insert([&folders[..], &[stem]].concat().join("."));
        }
    }

    pub(super) fn add_file(&mut self, member: &str) {
        let Some((folders, file)) = parts_of(member) else {
            return;
        };
        match (&folders[..], file.strip_suffix(".py")) {
            ([package], Some("__init__")) => self.packages.insert(package.to_string()),
            ([], Some(module)) => self.single_files.insert(module.into()),
            _ => false,
        };
    }

    pub fn with_compiled_code(&self) -> Vec<String> {
        self.compiled.iter().cloned().collect()
    }

    /// A single file may be a script, so it counts only where there is nothing else.
    pub fn in_python_alone(&self) -> Vec<String> {
        let names = if self.packages.is_empty() && self.compiled.is_empty() {
            &self.single_files
        } else {
            &self.packages
        };
        names
            .difference(&self.compiled)
            .filter(|name| !NOT_FOR_USERS.contains(&name.as_str()))
            .cloned()
            .collect()
    }
}
