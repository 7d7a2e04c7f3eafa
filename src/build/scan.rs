//! Reads a source for what a compile would not complain of: its warp size, and what differs from build to build.

use super::report::Warning;
use crate::error::Result;
use crate::repair::lanes::{self, Evidence, Place};
use regex::Regex;
use std::path::Path;

const C_SUFFIXES: [&str; 11] = ["c", "cu", "cuh", "hip", "h", "hpp", "hh", "cpp", "cc", "inl", "inc"];
/// Larger files are generated tables, not code.
const MAX_FILE_BYTES: u64 = 8 << 20;

pub struct Scanned {
    pub lanes: Evidence,
    pub unrepeatable: Option<Warning>,
}

/// `fixes_time` tells whether the compilers take __DATE__ and __TIME__ from SOURCE_DATE_EPOCH.
pub fn scan(root: &Path, steps: &str, fixes_time: bool) -> Result<Scanned> {
    let in_c =
        Regex::new(if fixes_time { r"\b__TIMESTAMP__\b" } else { r"\b__(?:TIMESTAMP|TIME|DATE)__\b" }).expect("valid");
    let in_scripts = Regex::new(concat!(
        r"^[^#]*(?:\b(?:(?:random|secrets)\.\w+|rand(?:int|range)|getrandbits|uuid[14]|urandom|time\.(?:time\w*|ctime|asctime|strftime)",
        r"|(?:datetime|date)\.(?:now|utcnow|today)|gethostname|getuser|getpid)\(|\$\{?RANDOM|\$\(date|/dev/urandom)"
    ))
    .expect("valid");
    let mut places = Vec::new();
    let mut search = |pattern: &Regex, file: &str, text: &str| {
        let lines = text.lines().enumerate().filter(|(_, line)| pattern.is_match(line));
        places.extend(lines.map(|(index, line)| Place::new(file, index, line)));
    };
    search(&in_scripts, "the recipe's steps", steps);
    let mut warps = lanes::Scan::default();
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let entry = entry?;
        let is_c =
            entry.path().extension().is_some_and(|it| C_SUFFIXES.iter().any(|known| it.eq_ignore_ascii_case(known)));
        let is_script = ["setup.py", "Makefile"].iter().any(|name| entry.file_name() == *name);
        if (is_c || is_script) && entry.file_type().is_file() && entry.metadata()?.len() <= MAX_FILE_BYTES {
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
            let bytes = fs_err::read(entry.path())?;
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            search(if is_c { &in_c } else { &in_scripts }, &path, &text);
            if is_c {
                warps.add(&path, &text);
            }
        }
    }
    let message = "these lines may make each build differ; `dcuforge rebuild` tells whether they do".into();
    Ok(Scanned {
        lanes: warps.finish(),
        unrepeatable: (!places.is_empty()).then_some(Warning { kind: "unrepeatable".into(), message, places }),
    })
}
