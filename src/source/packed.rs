//! Tells the wheels and archives that dcuforge packed from all others. They need no ledger: each
//! shows it by itself.

use super::open_zip;
use crate::model::Lock;
use crate::system::digest::Hashing;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::bufread::GzDecoder;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::Path;

/// With no time, no name and no system. tar, gzip and Python each state one of them.
const GZIP_HEADER: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0\0\xff";
/// The "end of central directory" record, which a zip file with no comment ends with.
const ZIP_END_SIGNATURE: &[u8] = b"PK\x05\x06";
const ZIP_END_BYTES: u64 = 22;

fn is_lock(member: &str) -> bool {
    member
        .split_once(".dist-info/")
        .is_some_and(|(_, name)| name == Lock::FILE_NAME)
}

fn is_wheel(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "whl")
}

/// Its contents, if it begins as ours do: with a folder of its own name, which has a local version.
fn open_archive(path: &Path) -> Option<GzDecoder<BufReader<File>>> {
    let stem = path
        .file_name()?
        .to_str()?
        .strip_suffix(".tar.gz")
        .filter(|stem| stem.contains('+'))?;
    let mut file = BufReader::new(File::open(path).ok()?);
    if !file.fill_buf().ok()?.starts_with(GZIP_HEADER) {
        return None;
    }
    let mut tar = tar::Archive::new(GzDecoder::new(file));
    let is_named_so = {
        let first = tar.entries().ok()?.next()?.ok()?;
        first.path().ok()? == Path::new(stem)
    };
    is_named_so.then(|| tar.into_inner())
}

/// It reads only the start of an archive, or the list of a wheel's members.
pub(super) fn is_packed_by_us(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    if !is_wheel(path) {
        return open_archive(path).is_some();
    }
    open_zip(path, &"").is_ok_and(|wheel| wheel.file_names().flatten().any(|name| is_lock(&name)))
}

/// Whether dcuforge packed it, and no program has changed it since.
pub fn is_as_we_packed_it(path: &Path) -> bool {
    let check = if is_wheel(path) {
        check_wheel
    } else {
        check_archive
    };
    is_packed_by_us(path) && check(path).is_some()
}

fn check_archive(path: &Path) -> Option<()> {
    let mut contents = open_archive(path)?;
    io::copy(&mut contents, &mut io::sink()).ok()?;
    let mut file = contents.into_inner();
    let trailing = file.fill_buf().ok()?;
    trailing.is_empty().then_some(())
}

/// Ours has no times, and ends with a RECORD that is true of all other members.
fn check_wheel(path: &Path) -> Option<()> {
    let file = File::open(path).ok()?;
    let end_record = file.metadata().ok()?.len().checked_sub(ZIP_END_BYTES)?;
    let mut signature = [0; 4];
    file.read_exact_at(&mut signature, end_record).ok()?;
    if signature != ZIP_END_SIGNATURE {
        return None;
    }
    let mut wheel = open_zip(path, &"").ok()?;
    let last = wheel.len().checked_sub(1)?;
    let record = io::read_to_string(wheel.by_index(last).ok()?).ok()?;
    let hashes: HashSet<_> = record
        .lines()
        .filter_map(|line| line.rsplit(',').nth(1)?.strip_prefix("sha256="))
        .collect();
    for index in 0..last {
        let mut member = wheel.by_index(index).ok()?;
        let mut hashing = Hashing::new(io::sink());
        io::copy(&mut member, &mut hashing).ok()?;
        let hash = BASE64_URL_SAFE_NO_PAD.encode(hashing.finish());
        let has_no_time = member.last_modified() == Some(zip::DateTime::default());
        if !hashes.contains(hash.as_str()) || !has_no_time {
            return None;
        }
    }
    Some(())
}
