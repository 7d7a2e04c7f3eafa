//! Reads the binaries of a wheel or an archive, or one binary, whoever built it.

use super::audit::{self, Problem};
use super::library::{Library, is_binary};
use super::modules::Modules;
use super::{KernelLibrary, archive::OWN_FOLDER, listing};
use crate::error::{Error, Result};
use crate::model::{Lock, normalized_name};
use crate::source::{open_zip, unpack};
use crate::system::scratch::Scratch;
use serde::Serialize;
use std::io::{self, Read};
use std::path::Path;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const MAGIC_BYTES: u64 = 24;
const MAX_TEXT_BYTES: u64 = 64 << 20;

#[derive(Default, Serialize)]
pub struct Inspection {
    pub libraries: Vec<Library>,
    pub problems: Vec<Problem>,
    /// A wheel's tags, as in `cp38-cp38-linux_x86_64`.
    pub tags: Vec<String>,
    /// rocBLAS's kernels, where an archive holds them. Their folder is given from the archive's top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rocblas: Option<KernelLibrary>,
    #[serde(skip)]
    pub is_archive: bool,
    /// The names in an archive's bin/.
    #[serde(skip)]
    pub programs: Vec<String>,
    #[serde(skip)]
    pub modules: Modules,
    #[serde(skip)]
    pub metadata: Option<Vec<u8>>,
    #[serde(skip)]
    lock: Option<Vec<u8>>,
}

fn damaged(label: &str, why: &dyn std::fmt::Display) -> Error {
    Error::usage(format!("{label} cannot be read: {why}")).hint("copy or download it again.")
}

fn start_of(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(MAGIC_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

pub(super) fn mapped(path: &Path) -> Result<memmap2::Mmap> {
    // SAFETY: the map is only read. Libraries can be larger than memory should be.
    Ok(unsafe { memmap2::Mmap::map(fs_err::File::open(path)?.file()) }?)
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
        let (path, name) = (
            entry.path(),
            entry.path().strip_prefix(root).unwrap_or(entry.path()),
        );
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
            // Reading to the end compares the checksum; the declared size is what the limits were held against.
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

    /// A field of a wheel's METADATA.
    pub fn field(&self, name: &str) -> Option<String> {
        self.fields(name).into_iter().next()
    }

    pub fn fields(&self, name: &str) -> Vec<String> {
        header_values(self.metadata.as_deref().unwrap_or_default(), name)
    }

    /// For a command that needs the lock of the file at `path`.
    pub fn own_lock(&self, path: &Path) -> Result<Lock> {
        self.lock()?.ok_or_else(|| {
            Error::usage(format!(
                "{} has no lock: dcuforge did not build it",
                path.display()
            ))
            .hint("`dcuforge inspect` reads any wheel.")
        })
    }

    /// Safe as part of a file's name.
    pub fn package_name(&self) -> String {
        normalized_name(&self.field("Name").unwrap_or_default()).replace('/', "-")
    }

    pub fn is_compile_only(&self) -> bool {
        self.field("Version")
            .is_some_and(|version| version.contains("compileonly"))
    }

    pub fn lock(&self) -> Result<Option<Lock>> {
        self.lock.as_deref().map(Lock::parse).transpose()
    }
}

fn header_values(file: &[u8], name: &str) -> Vec<String> {
    let text = String::from_utf8_lossy(file);
    let fields = text
        .lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.split_once(':'));
    fields
        .filter(|(field, _)| field.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.trim().into())
        .collect()
}
