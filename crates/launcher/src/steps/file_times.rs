//! `set-times AGES TREE`: gives the tree's files times in the order that src/source/ages.rs found.
//!
//! They all lie within one second. So what keeps a time in whole seconds, as tar, zip and
//! `__TIMESTAMP__` do, sees one.

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use serde::Deserialize;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const SECOND: Duration = Duration::from_secs(1);
/// Python's times are floats, which tell no nearer ones apart.
const MICROSECOND: Duration = Duration::from_micros(1);

#[derive(Deserialize)]
struct Ages {
    compiled: Vec<String>,
    order: Vec<Vec<String>>,
}

pub fn set(listing: &Path, tree: &Path) -> Result<()> {
    let ages = serde_json::from_slice(&fs_err::read(listing)?)?;
    set_from(crate::work::upload_time()?, &ages, tree)
}

fn set_from(start: SystemTime, ages: &Ages, tree: &Path) -> Result<()> {
    let step = finest_step(tree, start)?;
    for name in &ages.compiled {
        set_time(&tree.join(name), start - SECOND)?;
    }
    for (rank, group) in (0..).zip(&ages.order) {
        for name in group {
            set_time(&tree.join(name), start + step * rank)?;
        }
    }
    Ok(())
}

/// Lustre keeps whole seconds only.
fn finest_step(tree: &Path, start: SystemTime) -> Result<Duration> {
    set_time(tree, start + MICROSECOND)?;
    let keeps_fractions = fs_err::metadata(tree)?.modified()? > start;
    Ok(if keeps_fractions { MICROSECOND } else { SECOND })
}

fn set_time(path: &Path, time: SystemTime) -> Result<()> {
    let time = Timespec::try_from(time.duration_since(UNIX_EPOCH)?)?;
    let times = Timestamps {
        last_access: time,
        last_modification: time,
    };
    match utimensat(CWD, path, &times, AtFlags::empty()) {
        Err(rustix::io::Errno::NOENT) => Ok(()),
        result => result.with_context(|| format!("cannot set the time of {}", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compiled_files_are_oldest_and_the_rest_keep_their_order_within_a_second() {
        let tree = tempfile::tempdir().unwrap();
        crate::tests::write_files(tree.path(), &[("a.o", ""), ("old.c", ""), ("new.c", "")]);
        let ages = r#"{"compiled": ["a.o"], "order": [["old.c", "gone.c"], ["new.c"]]}"#;
        let start = UNIX_EPOCH + SECOND * 1_000_000;
        set_from(start, &serde_json::from_str(ages).unwrap(), tree.path()).unwrap();
        let time_of = |name| tree.path().join(name).metadata().unwrap().modified();
        assert_eq!(
            ["a.o", "old.c", "new.c"].map(|name| time_of(name).unwrap()),
            [start - SECOND, start, start + MICROSECOND]
        );
    }
}
