//! Which files of a source are older than which. make, Cython and setuptools decide by that what
//! to build again.
//!
//! A build gets the order alone, and never the times. The launcher's `set-times` reads it.

use super::text_of;
use crate::error::Result;
use regex::Regex;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

/// Programs, objects, libraries, bitcode, offload bundles, and precompiled headers of g++ or clang.
const COMPILED: [&[u8]; 6] = [
    b"\x7fELF",
    b"!<arch>",
    b"BC\xc0\xde",
    b"__CLANG_",
    b"gpch",
    b"CPCH",
];

static TIMESTAMP_DRIVEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(^|/)((gnu)?makefile[^/]*|sconstruct)$|\.(mk|mak|ninja|pyx)$").expect("valid")
});
static SCRIPT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\.(py|sh|cmake)$|cmakelists\.txt$").expect("valid"));
static COMPARES_TIMES: LazyLock<Regex> = LazyLock::new(|| {
    let by_itself = r"getmtime|st_mtime|newer\w*\(|-newer|IS_NEWER_THAN| -[no]t |cp -[a-z]*u|rsync";
    Regex::new(&format!("{by_itself}|make .*-f|(?i-u:add_custom_command)")).expect("valid")
});

#[derive(Default, Serialize)]
pub struct Ages {
    /// What a compiler made, with whatever flags and for whatever card. It counts as the oldest.
    compiled: Vec<String>,
    /// Groups of files with one time, the oldest first. Empty if the build compares no times.
    order: Vec<Vec<String>>,
}

pub(super) fn set_time(file: &Path, time: SystemTime) -> io::Result<()> {
    fs_err::File::open(file)?.file().set_modified(time)
}

/// Of every plain file.
pub(super) fn times_in(root: &Path) -> Result<BTreeMap<PathBuf, SystemTime>> {
    let mut times = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root).into_iter().flatten() {
        if entry.file_type().is_file() {
            times.insert(entry.path().into(), entry.metadata()?.modified()?);
        }
    }
    Ok(times)
}

pub fn is_compiled(file: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    fs_err::File::open(file)?.take(8).read_to_end(&mut start)?;
    Ok(COMPILED.iter().any(|magic| start.starts_with(magic)))
}

fn compares_times(name: &str, file: &Path) -> bool {
    // Sphinx's Makefile is in most projects, and in no build.
    let is_of_docs = name.starts_with("doc/") || name.starts_with("docs/");
    let says_so = || {
        SCRIPT.is_match(name) && text_of(file).is_some_and(|text| COMPARES_TIMES.is_match(&text))
    };
    !is_of_docs && (TIMESTAMP_DRIVEN.is_match(name) || says_so())
}

impl Ages {
    /// The order is an input only where it is used. So a fresh clone of any other project is an
    /// unchanged source.
    pub(super) fn of(root: &Path, steps: &[String]) -> Result<Self> {
        let mut is_used = steps.iter().any(|step| COMPARES_TIMES.is_match(step));
        let mut compiled = Vec::new();
        let mut by_time = BTreeMap::<SystemTime, Vec<String>>::new();
        for (file, time) in times_in(root)? {
            let relative = file.strip_prefix(root).unwrap_or(&file);
            let name = relative.to_string_lossy().into_owned();
            is_used = is_used || compares_times(&name, &file);
            if is_compiled(&file)? {
                compiled.push(name);
            } else {
                by_time.entry(time).or_default().push(name);
            }
        }
        let order = if is_used && by_time.len() > 1 {
            by_time.into_values().collect()
        } else {
            Vec::new()
        };
        Ok(Self { compiled, order })
    }

    pub fn is_empty(&self) -> bool {
        self.compiled.is_empty() && self.order.is_empty()
    }

    /// Each file's place in the order, from 0.
    pub fn ranks(&self) -> BTreeMap<&Path, u64> {
        let mut ranks = BTreeMap::new();
        for (rank, group) in (0..).zip(&self.order) {
            ranks.extend(group.iter().map(|name| (Path::new(name), rank)));
        }
        ranks
    }
}
