//! Reads the file that emulator/report.rs writes, and judges each report.

use super::lines::{Lines, line_to_show};
use crate::artifact::demangled;
use crate::error::Result;
use crate::model::KnownFault;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The emulator lacks something, and has ended the run.
    Unsupported,
    Fault,
    Warning,
}

pub struct Fault {
    /// As in `out-of-bounds`.
    pub kind: String,
    pub severity: Severity,
    pub detail: String,
    pub kernel: Option<String>,
    pub line: Option<String>,
    /// Its block, wavefront and lane, as far as it has them.
    pub thread: Vec<String>,
    /// Why it is only a warning, if it is a known fault of a library.
    pub known: Option<String>,
}

impl Fault {
    /// As in `at a.cu:9, in f(int*), block (1,0,0), wavefront 0, lane 36`. Empty for a fault of the
    /// host's.
    pub fn place(&self) -> String {
        const LONGEST_NAME: usize = 200;
        let kernel = self
            .kernel
            .iter()
            .map(|name| match name.char_indices().nth(LONGEST_NAME) {
                Some((end, _)) => format!("in {}...", &name[..end]),
                None => format!("in {name}"),
            });
        let line = self.line.iter().map(|line| format!("at {line}"));
        line.chain(kernel)
            .chain(self.thread.clone())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

fn fault_of(row: &str, lines: &BTreeMap<&String, Lines>, known: &[KnownFault]) -> Fault {
    let mut fields = row
        .split('\t')
        .map(|field| Some(field.replace(char::is_control, " ")).filter(|it| !it.is_empty()));
    let [kind, detail, kernel, code_object, offset, block, wave, lane] =
        std::array::from_fn(|_| fields.next().flatten());
    let kind = kind.unwrap_or_default();
    let kernel = kernel.as_deref().map(demangled);
    let places = code_object
        .zip(offset)
        .and_then(|(name, offset)| Some(lines.get(&name)?.at(offset.parse().ok()?)));
    let places = places.unwrap_or_default();
    let names = Vec::from_iter(kernel.iter().chain(places.first()));
    let known = known
        .iter()
        .find(|known| known.covers(&kind, &names))
        .map(|known| known.why.clone());
    let severity = match kind.as_str() {
        "unsupported" => Severity::Unsupported,
        "read-in-padding" => Severity::Warning,
        _ if known.is_some() => Severity::Warning,
        _ => Severity::Fault,
    };
    let thread = [
        ("block", block.map(|it| format!("({it})"))),
        ("wavefront", wave),
        ("lane", lane),
    ];
    let thread = thread
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name} {}", value?)))
        .collect();
    Fault {
        kind,
        severity,
        detail: detail.unwrap_or_default(),
        kernel,
        line: line_to_show(&places),
        thread,
        known,
    }
}

/// An unrolled loop has many instructions on one line, and is told of once.
pub fn read(folder: &Path, known: &[KnownFault]) -> Result<Vec<Fault>> {
    let mut files = BTreeMap::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.insert(
                entry.file_name().to_string_lossy().into_owned(),
                fs_err::read(entry.path())?,
            );
        }
    }
    let lines = files
        .iter()
        .filter_map(|(name, bytes)| Some((name, Lines::of(bytes)?)))
        .collect();
    let table = String::from_utf8_lossy(files.get("reports.tsv").map_or(&[], Vec::as_slice));
    let mut faults: Vec<_> = table
        .lines()
        .map(|row| fault_of(row, &lines, known))
        .collect();
    let mut seen = HashSet::new();
    faults.retain(|it| {
        it.kernel.is_none() || seen.insert((it.kind.clone(), it.kernel.clone(), it.line.clone()))
    });
    faults.sort_by_key(|fault| fault.severity);
    Ok(faults)
}
