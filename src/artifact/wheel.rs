//! Unpacks a built wheel, and packs it again: with our lock and local version, and with no trace of
//! time or order.

use super::sbom;
use crate::error::{Error, Result};
use crate::model::Lock;
use crate::source::unpack;
use crate::system::digest::Hashing;
use crate::system::scratch::Scratch;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use std::collections::BTreeSet;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;

pub struct Wheel {
    scratch: Scratch,
    file_name: String,
    /// The paths of the files.
    pub(super) members: BTreeSet<String>,
}

impl Wheel {
    pub fn open(path: &Path) -> Result<Self> {
        let file_name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let scratch = Scratch::new()?;
        let root = scratch.join("wheel");
        unpack(path, &root, &file_name)?;
        let mut members = BTreeSet::new();
        for entry in walkdir::WalkDir::new(&root) {
            let entry = entry?;
            if let (true, Ok(member)) = (entry.path().is_file(), entry.path().strip_prefix(&root)) {
                members.insert(member.to_string_lossy().into_owned());
            }
        }
        Ok(Self {
            scratch,
            file_name,
            members,
        })
    }

    pub(super) fn path_of(&self, member: &str) -> PathBuf {
        self.scratch.join("wheel").join(member)
    }

    /// Writes the wheel with its lock and local version, and returns its path, which lasts as long
    /// as `self`.
    pub fn pack(&self, lock: &Lock) -> Result<PathBuf> {
        let [distribution, version, tags] = self.file_name.splitn(3, '-').collect::<Vec<_>>()[..]
        else {
            return Err(malformed(&self.file_name));
        };
        let local = lock.toolchain.local_version(&lock.targets);
        let version = format!(
            "{version}{}{local}",
            if version.contains('+') { '.' } else { '+' }
        );
        let stem = format!("{distribution}-{version}");
        let old_stem = self.members.iter().find_map(|it| {
            it.strip_suffix(".dist-info/METADATA")
                .filter(|it| !it.contains('/'))
        });
        let old_stem = old_stem.ok_or_else(|| malformed(&"it has no METADATA"))?;
        let renamed = |member: &str| match member.strip_prefix(old_stem) {
            Some(rest) if rest.starts_with(".dist-info/") || rest.starts_with(".data/") => {
                format!("{stem}{rest}")
            }
            _ => member.to_string(),
        };
        let metadata = format!("{stem}.dist-info/METADATA");
        let record = format!("{stem}.dist-info/RECORD");
        let mut members: Vec<_> = self
            .members
            .iter()
            .map(|member| (renamed(member), self.path_of(member)))
            .collect();
        let ours = [
            (Lock::FILE_NAME, lock.to_json()?),
            (sbom::FILE_NAME, sbom::of(distribution, &version, lock)),
        ];
        let ours = ours.map(|(name, json)| (format!("{stem}.dist-info/{name}"), json));
        members.retain(|(name, _)| {
            !name.starts_with(&record) && ours.iter().all(|(own, _)| own != name)
        });
        members.sort_by_key(|(name, _)| name.contains(".dist-info/"));

        let path = self.scratch.join(format!("{stem}-{tags}"));
        let mut packer = Packer {
            zip: zip::ZipWriter::new(BufWriter::new(fs_err::File::create(&path)?)),
            record: String::new(),
        };
        for (name, source) in &members {
            let executable = fs_err::metadata(source)?.permissions().mode() & 0o100 != 0;
            match *name == metadata {
                true => packer.add(
                    name,
                    false,
                    with_version(&fs_err::read(source)?, &version).as_slice(),
                )?,
                false => packer.add(name, executable, fs_err::File::open(source)?)?,
            }
        }
        for (name, text) in &ours {
            packer.add(name, false, text.as_bytes())?;
        }
        let listing = format!("{}{record},,\n", packer.record);
        packer.add(&record, false, listing.as_bytes())?;
        packer.zip.finish().map_err(io::Error::from)?.flush()?;
        Ok(path)
    }
}

fn malformed(why: &dyn std::fmt::Display) -> Error {
    Error::failed(format!(
        "the build left a file that is not a valid wheel: {why}"
    ))
    .hint("check the recipe's steps.")
}

fn with_version(metadata: &[u8], version: &str) -> Vec<u8> {
    let field = regex::bytes::Regex::new(r"(?mi-u)^Version:[^\r\n]*").expect("valid");
    field
        .replace(
            metadata,
            regex::bytes::NoExpand(format!("Version: {version}").as_bytes()),
        )
        .into_owned()
}

struct Packer {
    zip: zip::ZipWriter<BufWriter<fs_err::File>>,
    record: String,
}

impl Packer {
    fn add(&mut self, name: &str, executable: bool, mut contents: impl Read) -> io::Result<()> {
        let options = SimpleFileOptions::DEFAULT
            .compression_method(zip::CompressionMethod::Deflated)
            .unix_permissions(if executable { 0o755 } else { 0o644 });
        self.zip.start_file(name, options)?;
        let mut hashing = Hashing::new(&mut self.zip);
        io::copy(&mut contents, &mut hashing)?;
        let field = if name.contains([',', '"', '\n']) {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name.into()
        };
        let length = hashing.length;
        self.record += &format!(
            "{field},sha256={},{length}\n",
            BASE64_URL_SAFE_NO_PAD.encode(hashing.finish())
        );
        Ok(())
    }
}
