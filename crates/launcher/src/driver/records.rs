//! The folder of records. dcuforge reads them, and so does the launcher to run a call again.

use crate::{files, work};
use anyhow::Result;
use protocol::{RECORDS, Record};
use std::time::UNIX_EPOCH;

/// For a call that begins now. Such names sort by time.
pub fn new_path() -> Result<String> {
    let (time, process) = (UNIX_EPOCH.elapsed()?.as_nanos(), std::process::id());
    Ok(work::path(&format!("{RECORDS}/{time}-{process}.json")))
}

pub fn write(path: &str, record: &Record) -> Result<()> {
    files::write_whole(path, serde_json::to_vec(record)?)
}

pub fn read(path: &str) -> Result<Record> {
    Ok(serde_json::from_slice(&fs_err::read(path)?)?)
}

/// Each with its path.
pub fn read_all() -> Result<Vec<(String, Record)>> {
    let mut records = Vec::new();
    for entry in fs_err::read_dir(work::path(RECORDS))? {
        let path = entry?.path().to_string_lossy().into_owned();
        if path.ends_with(".json") {
            let record = read(&path)?;
            records.push((path, record));
        }
    }
    Ok(records)
}
