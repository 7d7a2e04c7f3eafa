//! The cache that all packages share. A launcher in a container can only read it, and asks dcuforge
//! for what it lacks. A request is a file, which dcuforge removes when it is done or has refused.

use super::store::Bucket;
use crate::{files, paths, work};
use anyhow::Result;
use protocol::{HeaderRequest, Plan, REQUESTS};
use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(50);

/// Where a compile keeps its precompiled headers.
pub struct Caches {
    writable: String,
    read_only: Option<String>,
}

/// Where the entries of one key may be.
pub struct Buckets {
    pub writable: Bucket,
    pub read_only: Option<Bucket>,
}

impl Caches {
    /// None for a build without a cache.
    pub fn of(plan: &Plan) -> Option<Self> {
        let own = plan.cache.clone()?;
        let (writable, read_only) = match plan.shared_cache.clone() {
            Some(shared) if plan.fills_shared_cache => (shared, None),
            shared => (own, shared),
        };
        Some(Self {
            writable,
            read_only,
        })
    }

    /// In the order in which to try them. Under `torch_first` the precompiled headers shape the
    /// object, so there is always one that goes with the sandbox.
    pub fn all_of(plan: &Plan) -> Vec<Self> {
        let in_sandbox = Self {
            writable: work::path("own-cache"),
            read_only: None,
        };
        let last_resort = plan.torch_first.then_some(in_sandbox);
        Self::of(plan).into_iter().chain(last_resort).collect()
    }

    pub fn buckets(&self, name: &str) -> Buckets {
        let read_only = self.read_only.as_ref();
        Buckets {
            writable: Bucket::new(&self.writable, name),
            read_only: read_only.map(|cache| Bucket::read_only(cache, name)),
        }
    }
}

impl Buckets {
    /// The writable one comes first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Bucket> {
        std::iter::once(&self.writable).chain(&self.read_only)
    }
}

/// False if the headers do not compile. Otherwise only a look at the cache tells what came of it.
pub fn ask(request: &HeaderRequest) -> Result<bool> {
    let stem = work::path(&format!("{REQUESTS}/{}", files::random_digits::<16>()));
    let file = format!("{stem}.make");
    // Without the folder, nobody answers.
    let _ = files::write_whole(&file, serde_json::to_vec(request)?);
    while paths::exists(&file) {
        std::thread::sleep(PAUSE);
    }
    Ok(!paths::exists(&format!("{stem}.failed")))
}

pub fn wait_until_closed() {
    while paths::exists(&work::path(REQUESTS)) {
        std::thread::sleep(PAUSE);
    }
}

/// Prints the name and the text of each request for dcuforge, until their folder goes.
pub fn print_requests() -> Result<()> {
    let mut printed = BTreeSet::new();
    while let Ok(entries) = std::fs::read_dir(work::path(REQUESTS)) {
        let present: BTreeSet<_> = entries.flatten().map(|entry| entry.path()).collect();
        for path in present {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_request = name.ends_with(".make") || name.ends_with(".used");
            if is_request
                && !printed.contains(&path)
                && let Ok(text) = std::fs::read_to_string(&path)
            {
                writeln!(std::io::stdout(), "{name} {text}")?;
                printed.insert(path);
            }
        }
        std::thread::sleep(PAUSE);
    }
    Ok(())
}
