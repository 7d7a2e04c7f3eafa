//! What the emulator has found. It is written down at once, since the program may crash next.
//!
//! `reports.tsv` has a line for each: kind, detail, kernel, code object, offset in it, block,
//! wavefront, lane. dcuforge reads that when the program has ended, and finds the source lines.

use crate::code::{Kernel, Module};
use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

const MAX_REPORTS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    OutOfBounds,
    ReadInPadding,
    UseAfterRelease,
    OtherCard,
    Misaligned,
    UnwrittenLds,
    LdsRace,
    LaunchBound,
    DivergentBarrier,
    Timeout,
    Trap,
    BadCode,
    Unsupported,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::ReadInPadding => "read-in-padding",
            Self::UseAfterRelease => "use-after-release",
            Self::OtherCard => "other-card",
            Self::Misaligned => "misaligned-atomic",
            Self::UnwrittenLds => "unwritten-lds",
            Self::LdsRace => "lds-race",
            Self::LaunchBound => "launch-bound",
            Self::DivergentBarrier => "divergent-barrier",
            Self::Timeout => "kernel-timeout",
            Self::Trap => "trap",
            Self::BadCode => "corrupt-code",
            Self::Unsupported => "unsupported",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    /// That of the instruction.
    pub address: u64,
    pub block: Option<[u32; 3]>,
    pub wave: Option<usize>,
    pub lane: Option<usize>,
}

#[derive(Default)]
struct Reported {
    /// A kind is reported once for each instruction, or for each detail if there is no instruction.
    causes: HashSet<(Kind, u64, String)>,
    modules: HashSet<u64>,
    #[cfg(test)]
    lines: Vec<String>,
}

#[derive(Default)]
pub struct Reports {
    folder: Option<PathBuf>,
    reported: Mutex<Reported>,
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl Reports {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            ..Self::default()
        }
    }

    pub fn add(&self, kind: Kind, detail: &str, place: Option<Place>) {
        let mut reported = self.reported.lock().expect("a panic aborts");
        let cause = place.map_or_else(
            || (kind, 0, detail.into()),
            |place| (kind, place.address, String::new()),
        );
        // Warnings must not crowd out the first fault.
        let is_full = reported.causes.len() >= MAX_REPORTS
            && reported.causes.iter().any(|cause| cause.0 == kind);
        if is_full || !reported.causes.insert(cause) {
            return;
        }
        let mut fields = vec![kind.name().into(), on_one_line(detail)];
        if let Some(Place {
            module,
            kernel,
            address,
            block,
            wave,
            lane,
        }) = place
        {
            let name = self.saved(module, &mut reported.modules);
            let block = block.map(|[x, y, z]| format!("{x},{y},{z}"));
            let offset = address.wrapping_sub(module.image.start()).to_string();
            fields.extend([
                on_one_line(&kernel.name),
                or_blank(name),
                offset,
                or_blank(block),
                or_blank(wave),
                or_blank(lane),
            ]);
        }
        #[cfg(test)]
        reported.lines.push(fields.join("\t"));
        self.append(&fields.join("\t"));
    }

    /// The name of the module's code object in the folder, if it has line tables.
    fn saved(&self, module: &Module, saved: &mut HashSet<u64>) -> Option<String> {
        let folder = self.folder.as_ref()?;
        let file = module.line_tables.as_ref()?;
        let name = format!("{}-{:x}.co", std::process::id(), module.image.start());
        if saved.insert(module.image.start()) {
            std::fs::write(folder.join(&name), file).ok()?;
        }
        Some(name)
    }

    /// In one write, so that the lines of several processes do not mix.
    fn append(&self, line: &str) {
        let open = |folder: &PathBuf| {
            std::fs::File::options()
                .create(true)
                .append(true)
                .open(folder.join("reports.tsv"))
                .ok()
        };
        let file = self.folder.as_ref().and_then(open);
        let is_written =
            file.is_some_and(|mut file| file.write_all(format!("{line}\n").as_bytes()).is_ok());
        if !is_written {
            let _ = writeln!(std::io::stderr(), "emulated card: {line}");
        }
    }

    #[cfg(test)]
    pub fn lines(&self) -> Vec<String> {
        self.reported.lock().unwrap().lines.clone()
    }
}
