//! The compiled lines as their author wrote them. Only those tell which macros they use.

use super::listing::{Listing, Spot};
use super::signs::NAME;
use crate::Location;
use bstr::ByteSlice;
use std::collections::{HashMap, HashSet};

/// One of the project's files.
pub struct OwnFile {
    /// As messages are to name it.
    pub name: String,
    pub text: Vec<u8>,
}

/// Takes a path as the preprocessor printed it.
pub type Read<'a> = &'a dyn Fn(&[u8]) -> OwnFile;

struct File {
    name: String,
    lines: Vec<Vec<u8>>,
}

pub struct Written<'a> {
    files: HashMap<&'a [u8], File>,
    /// Each macro that the compiled code expands, with the first line that does.
    pub used_macros: Vec<(&'a [u8], Spot<'a>)>,
}

impl File {
    fn of(OwnFile { name, text }: OwnFile) -> Self {
        let code = includes::without_comments_and_literals(&text);
        let mut is_in_directive = false;
        let mut lines = Vec::new();
        for line in code.lines().map(<[u8]>::trim_ascii) {
            is_in_directive |= line.starts_with(b"#");
            lines.push(if is_in_directive { b"#" } else { line }.to_vec());
            is_in_directive &= line.ends_with(b"\\");
        }
        Self { name, lines }
    }

    /// The lines between the directives around that one. They are compiled together, though a
    /// macro's call leaves no output for some.
    fn block_around(&self, line: usize) -> std::ops::Range<usize> {
        let is_code = |number: &usize| self.line(*number).is_some_and(|it| it != b"#");
        let first = (1..line).rev().take_while(is_code).last().unwrap_or(line);
        first..line.saturating_add((line..usize::MAX).take_while(is_code).count())
    }

    fn line(&self, number: usize) -> Option<&[u8]> {
        Some(self.lines.get(number.checked_sub(1)?)?)
    }
}

impl<'a> Written<'a> {
    pub fn of(listing: &Listing<'a>, read: Read) -> Self {
        let mut written = Self {
            files: HashMap::new(),
            used_macros: Vec::new(),
        };
        let (mut seen_lines, mut seen_macros) = (HashSet::new(), HashSet::new());
        for at in listing.code.iter().map(|line| line.at) {
            if seen_lines.contains(&at) {
                continue;
            }
            let file = written.files.entry(at.file);
            let file = file.or_insert_with(|| File::of(read(&at.path())));
            for line in file.block_around(at.line) {
                let at = Spot { line, ..at };
                seen_lines.insert(at);
                let mut pending = Vec::from_iter(file.line(line));
                while let Some(text) = pending.pop() {
                    let names = NAME.find_iter(text).map(|it| it.as_bytes());
                    for (name, all) in names.filter_map(|it| listing.macros.get_key_value(it)) {
                        if seen_macros.insert(*name) {
                            written.used_macros.push((name, at));
                            pending.extend(all.iter().map(|it| it.body));
                        }
                    }
                }
            }
        }
        written
    }

    pub fn line(&self, at: Spot) -> &[u8] {
        let line = self.files.get(at.file).and_then(|file| file.line(at.line));
        line.unwrap_or_default()
    }

    pub fn location(&self, at: Spot, read: Read) -> Location {
        let known = self.files.get(at.file).map(|file| file.name.clone());
        Location {
            file: known.unwrap_or_else(|| read(&at.path()).name),
            line: at.line,
            column: 1,
        }
    }
}
