//! Reads the binaries of a wheel or an archive, or one binary, whoever built it.

use super::audit;
use super::inspection::{Inspection, header_values};
use super::library::{Library, is_binary};
use super::mapped::mapped;

use super::{KernelLibrary, archive::OWN_FOLDER, listing};
use crate::error::{Error, Result};
use crate::model::Lock;
use crate::source::{open_zip, unpack};
use crate::system::scratch::Scratch;

use std::io::{self, Read};
use std::path::Path;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const MAGIC_BYTES: u64 = 24;
const MAX_TEXT_BYTES: u64 = 64 << 20;

fn damaged(label: &str, why: &dyn std::fmt::Display) -> Error {
    Error::usage(format!("{label} cannot be read: {why}")).hint("copy or download it again.")
}

fn start_of(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(MAGIC_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

pub fn inspect(path: &Path) -> Result<Inspection> {
    let label = path.display().to_string();
    let start = fs_err::File::open(path).and_then(|mut file| start_of(&mut file));
    let start = start.map_err(|error| {
        Error::usage(error.to_string()).hint("name a wheel, library, program or object.")
    })?;
    let mut inspection = Inspection::default();
    if start.starts_with(b"PK") {
        inspection.read_wheel(path, &label)?;
    } else if is_binary(&start) {
        inspection
            .libraries
            .push(Library::parse(&label, &mapped(path)?).map_err(|why| damaged(&label, &why))?);
    } else if start.starts_with(GZIP_MAGIC) {
        let scratch = Scratch::new()?;
        unpack(path, scratch.path(), &label)?;
        let top = fs_err::read_dir(scratch.path())?
            .flatten()
            .map(|entry| entry.path())
            .collect::<Vec<_>>();
        return inspect_tree(if top.len() == 1 && top[0].is_dir() {
            &top[0]
        } else {
            scratch.path()
        });
    } else if let Some(code_objects) = mapped(path)
        .ok()
        .map(|text| listing::parse(&text))
        .filter(|it| !it.is_empty())
    {
        inspection.libraries.push(Library {
            path: label,
            code_objects,
            ..Library::default()
        });
    } else {
        let what = if start.is_empty() {
            "is empty"
        } else {
            "is no wheel, ELF file, offload bundle, .tar.gz or device assembly"
        };
        return Err(Error::usage(format!("{label} {what}"))
            .hint("name one of those. Unpack other archives first (`tar x`, `ar x`)."));
    }
    inspection.problems = audit::problems(&inspection);
    Ok(inspection)
}

/// Reads the installed files of an archive.
pub fn inspect_tree(root: &Path) -> Result<Inspection> {
    let mut inspection = Inspection {
        is_archive: true,
        rocblas: KernelLibrary::in_archive(root),
        ..Inspection::default()
    };
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path();
        let name = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if name.parent() == Some(Path::new("bin")) && !entry.file_type().is_dir() {
            inspection
                .programs
                .push(entry.file_name().to_string_lossy().into());
        }
        if !entry.file_type().is_file() {
            continue;
        }
        if is_binary(&start_of(&mut fs_err::File::open(path)?)?) {
            let name = name.to_string_lossy();
            inspection
                .libraries
                .push(Library::parse(&name, &mapped(path)?).map_err(|why| damaged(&name, &why))?);
        } else if name.starts_with(OWN_FOLDER)
            && name.ends_with(Lock::FILE_NAME)
            && entry.metadata()?.len() <= MAX_TEXT_BYTES
        {
            inspection.lock = Some(fs_err::read(path)?);
        }
    }
    let about = inspection
        .lock()
        .ok()
        .flatten()
        .and_then(|lock| lock.archive);
    inspection.metadata =
        about.map(|it| format!("Name: {}\nVersion: {}\n", it.name, it.full_version()).into());
    inspection.problems = audit::problems(&inspection);
    Ok(inspection)
}

impl Inspection {
    fn read_wheel(&mut self, path: &Path, label: &str) -> Result<()> {
        let mut wheel = open_zip(path, &label)?;
        let scratch = Scratch::new()?;
        let copy = scratch.join("member");
        for index in 0..wheel.len() {
            let mut member = wheel
                .by_index(index)
                .map_err(|error| damaged(label, &error))?;
            let name = member
                .name()
                .map_err(|error| damaged(label, &error))?
                .to_string();
            let failed = |error| {
                Error::reading(error, |error| {
                    damaged(&format!("{name} in {label}"), &error)
                })
            };
            let size = member.size();
            let start = start_of(&mut member).map_err(failed)?;
            // Reading to the end compares the checksum; the declared size is what was compared with
            // the limits.
            let mut contents = start.as_slice().chain(member).take(size + 1);
            let about = name
                .split_once(".dist-info/")
                .filter(|(stem, _)| !stem.contains('/'))
                .map(|(_, file)| file);
            let mut text = Vec::new();
            let length = match about {
                _ if is_binary(&start) => {
                    io::copy(&mut contents, &mut fs_err::File::create(&copy)?)
                }
                Some(_) if size <= MAX_TEXT_BYTES => io::copy(&mut contents, &mut text),
                _ => io::copy(&mut contents, &mut io::sink()),
            };
            if length.map_err(failed)? != size {
                return Err(damaged(label, &format!("{name} is not of its stated size")));
            }
            match about {
                _ if is_binary(&start) => {
                    let bytes = mapped(&copy)?;
                    self.modules.add_binary(&name, &bytes);
                    let library = Library::parse(&name, &bytes);
                    self.libraries
                        .push(library.map_err(|why| damaged(&format!("{name} in {label}"), &why))?);
                }
                Some("WHEEL") => self.tags = header_values(&text, "Tag"),
                Some("METADATA") => self.metadata = Some(text),
                Some(Lock::FILE_NAME) => self.lock = Some(text),
                _ => self.modules.add_file(&name),
            }
        }
        Ok(())
    }
}
