//! What dcuforge tells the emulator, through the program's environment.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

pub struct Settings {
    pub is_checked: bool,
    pub threads: usize,
    pub kernel_timeout: Option<Duration>,
    /// The folder for reports. Without one, they go to stderr.
    pub reports: Option<PathBuf>,
    /// Whether each launch leaves a line on stderr, and another with the instructions that it ran.
    /// That tells which of a suite's cases launch a kernel.
    pub lists_launches: bool,
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    std::env::var(format!("DCUFORGE_EMULATOR_{name}"))
        .ok()?
        .parse()
        .ok()
}

impl Settings {
    pub fn of_environment() -> Self {
        Self {
            is_checked: variable("SANITIZE").unwrap_or(true),
            threads: variable("THREADS")
                .or_else(|| std::thread::available_parallelism().ok())
                .map_or(1, usize::from),
            kernel_timeout: variable("KERNEL_MILLISECONDS").map(Duration::from_millis),
            reports: variable("REPORTS").filter(|folder: &PathBuf| folder.is_dir()),
            lists_launches: variable("LIST_LAUNCHES").unwrap_or(false),
        }
    }
}
