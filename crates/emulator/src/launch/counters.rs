//! Counts what has run, in files that all processes of a run add to. They are right however a
//! process ends.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;

pub struct Counters {
    /// It gets a byte for each launch.
    launches: File,
    /// It gets a kernel's name when this process first launches that.
    kernels: File,
    named: HashSet<String>,
}

impl Counters {
    pub fn open(folder: &Path) -> Option<Self> {
        let open = |name| {
            File::options()
                .create(true)
                .append(true)
                .open(folder.join(name))
                .ok()
        };
        Some(Self {
            launches: open("launches")?,
            kernels: open("kernels.txt")?,
            named: HashSet::new(),
        })
    }

    pub fn count(&mut self, kernel: &str) {
        let _ = self.launches.write_all(b".");
        if !self.named.contains(kernel) {
            let _ = self.kernels.write_all(format!("{kernel}\n").as_bytes());
            self.named.insert(kernel.into());
        }
    }
}
