//! What a compile depended on: the files that it read, and where a search for each would end.
//!
//! The second is what other caches miss: a header that appears earlier on the include path changes
//! no file that was read.

use super::disk::Snapshot;
use crate::os_text::{self, os};
use crate::paths;
use crate::patterns::{Lazy, starts_with_any};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};

/// Compilers take such a file in place of a header, unasked, and do not list it.
const PRECOMPILED_ENDINGS: [&str; 2] = [".gch", ".pch"];
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/include", "/usr/include"];
/// What makes a file depend on another that no compiler lists.
static HIDDEN_INPUT: Lazy = Lazy::new(concat!(
    r"(?i:\.incbin|\.include\b)|#\s*embed|__has_embed",
    // A test for a header that a macro names, and another name for that test.
    r#"|__has_include\w*\s*\(\s*[^<"\s]"#,
    r"|#\s*define\s+\w+\s+__has_include\w*(\s*([^\s(\w]|\z)|\s+\w)",
));

/// The content of files, by their paths as a compiler gave them.
pub type Texts = BTreeMap<String, Vec<u8>>;

pub fn read_all(files: impl IntoIterator<Item = impl Into<String>>) -> Result<Texts> {
    let with_text = |file: String| Ok((file.clone(), fs_err::read(os(file))?));
    files.into_iter().map(Into::into).map(with_text).collect()
}

pub fn has_hidden_input(text: &[u8]) -> bool {
    HIDDEN_INPUT.is_match(text)
}

pub fn name_of(header: includes::Header) -> String {
    os_text::of_bytes(header.name)
}

/// Each name by which one of the files may have been included.
fn names_of(files: &Texts, search_path: &[String]) -> BTreeSet<String> {
    let spellings_of = |path: &String| [path.clone(), paths::absolute(path)];
    let folders = search_path.iter().flat_map(spellings_of);
    let prefixes: BTreeSet<_> = folders.map(|folder| paths::join(&folder, "")).collect();
    let mut names = BTreeSet::new();
    for file in files.keys() {
        let mut is_on_path = false;
        for spelling in spellings_of(file) {
            for name in prefixes.iter().filter_map(|it| spelling.strip_prefix(it)) {
                names.insert(name.into());
                is_on_path = true;
            }
        }
        if !is_on_path || starts_with_any(file, &SYSTEM_FOLDERS) {
            // It came from one of the compiler's own folders, which could be any above it.
            let steps: Vec<_> = file.trim_matches('/').split('/').collect();
            names.extend((0..steps.len()).map(|depth| steps[depth..].join("/")));
        }
    }
    names
}

/// What a compile has read, to note its inputs from.
pub struct Reads<'a> {
    pub texts: &'a Texts,
    /// The names after `-include`.
    pub forced: Vec<&'a str>,
    /// The inputs of its precompiled headers.
    pub precompiled: &'a [Inputs],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    pub files: BTreeSet<String>,
    /// What may have been searched for: the last names, by the folders that are part of the name.
    names: BTreeMap<String, BTreeSet<String>>,
    /// A quoted include is looked for beside its file first.
    own_folders: BTreeSet<String>,
    /// A digest of the files' states, and of all that a search for one of the names could find.
    pub signature: String,
}

impl Inputs {
    /// None if they cannot be told.
    pub fn note(reads: Reads, search_path: &[String], disk: &Snapshot) -> Option<Self> {
        let mut inputs = Self::default();
        let mut names = names_of(reads.texts, search_path);
        let mut included: Vec<String> = reads.forced.into_iter().map(Into::into).collect();
        for (file, text) in reads.texts {
            inputs.files.insert(file.clone());
            names.extend(includes::tested_for(text).map(name_of));
            if disk.is_own(file) {
                if has_hidden_input(text) {
                    return None;
                }
                included.extend(includes::scan(text).map(name_of));
                let beside = Some(paths::folder(file)).filter(|it| !it.is_empty());
                inputs.own_folders.insert(".".into());
                inputs.own_folders.extend(beside.map(String::from));
            }
        }
        for name in included {
            names.extend(PRECOMPILED_ENDINGS.map(|ending| format!("{name}{ending}")));
            names.insert(name);
        }
        for name in &names {
            let (folder, last) = paths::split(name);
            inputs
                .names
                .entry(folder.into())
                .or_default()
                .insert(last.into());
        }
        reads.precompiled.iter().for_each(|other| inputs.add(other));

        let found = inputs.found(search_path, disk);
        let is_precompiled = |hit: &String| PRECOMPILED_ENDINGS.iter().any(|it| hit.ends_with(it));
        if found.iter().any(is_precompiled) {
            return None;
        }
        inputs.signature = inputs.signature_now(&found, disk)?;
        Some(inputs)
    }

    fn add(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        for (folder, names) in &other.names {
            let own = self.names.entry(folder.clone()).or_default();
            own.extend(names.iter().cloned());
        }
    }

    /// All that a search for one of the names could find.
    fn found(&self, search_path: &[String], disk: &Snapshot) -> Vec<String> {
        let starts = self.own_folders.iter().chain(search_path);
        let mut hits = Vec::new();
        for start in starts.map(String::as_str).chain(SYSTEM_FOLDERS) {
            let at_start = disk.listing(start);
            for (folder, names) in &self.names {
                let top = folder.split('/').next().unwrap_or_default();
                if ["", ".", ".."].contains(&top) || at_start.contains(top) {
                    let inside = paths::join(&paths::join(start, folder), "");
                    let present = disk.listing(&inside);
                    let names = names.iter().filter(|name| present.contains(*name));
                    hits.extend(names.map(|name| format!("{inside}{name}")));
                }
            }
        }
        hits
    }

    /// None if one of the files is gone.
    fn signature_now(&self, found: &[String], disk: &Snapshot) -> Option<String> {
        let mut hasher = Sha256::new();
        let mut hash = |fields: &[&str]| {
            for field in fields {
                hasher.update(field);
                hasher.update([0]);
            }
        };
        for file in &self.files {
            let real = disk.real_path(file);
            hash(&[file, &real, &disk.stamp(&real)?]);
        }
        for hit in found {
            hash(&[hit]);
            // g++ may list a header by where its links lead. No file that was read tells of those.
            if disk.is_own(hit) {
                hash(&[&paths::real(hit), &paths::is_file(hit).to_string()]);
            }
        }
        Some(hex::encode(&hasher.finalize()[..16]))
    }

    pub fn still_hold(&self, search_path: &[String], disk: &Snapshot) -> bool {
        let found = self.found(search_path, disk);
        self.signature_now(&found, disk).as_ref() == Some(&self.signature)
    }

    /// Those that were read, and those that a search could find.
    pub fn own_files(&self, search_path: &[String], disk: &Snapshot) -> BTreeSet<String> {
        let found = self.found(search_path, disk);
        let is_own_file = |file: &&String| disk.is_own(file) && paths::is_file(file);
        let files = self.files.iter().chain(&found);
        files.filter(is_own_file).cloned().collect()
    }
}
