//! Engines, toolchains, disk and memory.

use super::Item;
use crate::error::{Cause, Error, Result};
use crate::sandbox::EngineName;
use crate::system::folders;
use crate::toolchain;
use bytesize::ByteSize;
use regex::Regex;
use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const ROOM_FOR_A_BUILD: ByteSize = ByteSize::gib(3);
const ROOM_FOR_AN_IMAGE: ByteSize = ByteSize::gib(40);
const MEMORY_FOR_A_JOB: ByteSize = ByteSize(crate::compile::MEMORY_PER_JOB);

/// An image, or an installed toolchain.
pub struct Present {
    pub name: String,
    /// For an image it is what the tag says, which may be wrong.
    pub dtk: Option<String>,
}

pub struct Folder {
    path: PathBuf,
    wanted: ByteSize,
    fix: &'static str,
}

pub struct Engines {
    /// The description of each, or why it does not work.
    tried: Vec<std::result::Result<String, Error>>,
    pub toolchains: Vec<Present>,
    pub folders: Vec<Folder>,
}

fn installed_toolchain() -> Option<Present> {
    let root = toolchain::host_root()?;
    let dtk = std::fs::read_to_string(root.join(".info/rocm_version"))
        .ok()
        .map(|it| it.trim().into());
    Some(Present {
        name: root.display().to_string(),
        dtk,
    })
}

impl Engines {
    pub fn survey(only: Option<EngineName>) -> Result<Self> {
        let in_tag = Regex::new(r"dtk-?(\d\d\.\d\d(\.\d+)?)").expect("valid");
        let mut engines = Self {
            tried: vec![],
            toolchains: Vec::from_iter(installed_toolchain()),
            folders: vec![],
        };
        for name in only
            .as_ref()
            .map_or(&EngineName::WITH_IMAGES[..], std::slice::from_ref)
        {
            let engine = name.connect();
            if let Some(images) = engine.as_ref().ok().and_then(|engine| engine.images()) {
                for name in images.list()?.into_iter().map(|image| image.name) {
                    if toolchain::is_vendor_image(&name)
                        || name.ends_with(":latest") && toolchain::is_own_image(&name)?
                    {
                        engines.toolchains.push(Present {
                            dtk: in_tag.captures(&name).map(|it| it[1].into()),
                            name,
                        });
                    }
                }
                let fix = "a vendor's image takes 10 to 30 GB: `dcuforge clean --images`, \
                           or move the engine's storage";
                let is_first = engines.folders.is_empty();
                let folder = images.folder().filter(|_| is_first);
                engines.folders.extend(folder.map(|path| Folder {
                    path,
                    wanted: ROOM_FOR_AN_IMAGE,
                    fix,
                }));
            }
            engines
                .tried
                .push(engine.map(|engine| engine.description()));
        }
        Ok(engines)
    }

    /// One engine is enough, and so is an installed toolchain.
    pub fn checks(&self) -> Vec<Item> {
        let working: Vec<_> = self.tried.iter().flatten().map(String::as_str).collect();
        let mut items =
            Vec::from_iter((!working.is_empty()).then(|| Item::pass("engine", working.join("; "))));
        let has_way = !working.is_empty() || toolchain::host_root().is_some();
        for error in self.tried.iter().filter_map(|it| it.as_ref().err()) {
            let detail = error.message.clone();
            let fix = error.hint.clone().unwrap_or_default();
            if !has_way {
                items.push(Item::fail("engine", detail, fix));
            } else if working.is_empty() || error.cause == Some(Cause::NoPermission) {
                items.push(Item::warn("engine", detail, fix));
            }
        }
        let names: BTreeSet<_> = self.toolchains.iter().map(|it| it.name.as_str()).collect();
        items.push(match names.is_empty() {
            true => Item::warn(
                "toolchain",
                "no DTK or ROCm, in an image or installed",
                "`dcuforge fetch torch-scatter --toolchain NAME`, with a name from \
                 `dcuforge list toolchains`",
            ),
            false => Item::pass("toolchain", Vec::from_iter(names).join("; ")),
        });
        items
    }
}

/// One item for each file system, compared with the most that is wanted of it.
pub fn disks(mut folders: Vec<Folder>) -> Vec<Item> {
    let fix = "`dcuforge clean`, or `export DCUFORGE_CACHE_DIR=/larger/disk`";
    folders.push(Folder {
        path: folders::cache(),
        wanted: ROOM_FOR_A_BUILD,
        fix,
    });
    folders.push(Folder {
        path: std::env::temp_dir(),
        wanted: ROOM_FOR_A_BUILD,
        fix: "`export TMPDIR=/larger/disk`",
    });
    let mut seen = BTreeSet::new();
    let item = |Folder { path, wanted, fix }| {
        let measured = |folder: &Path| {
            Some((
                folder.metadata().ok()?.dev(),
                rustix::fs::statvfs(folder).ok()?,
            ))
        };
        let (device, space) = Path::ancestors(&path).find_map(measured)?;
        let free = ByteSize(space.f_bavail * space.f_frsize);
        let detail = format!("{free} free for {}", path.display());
        let item = if free < wanted {
            Item::warn("disk", detail, fix)
        } else {
            Item::pass("disk", detail)
        };
        seen.insert(device).then_some(item)
    };
    folders.into_iter().filter_map(item).collect()
}

pub fn memory() -> Option<Item> {
    let free = ByteSize(crate::system::free_memory()?);
    let detail = format!("{free} free; a compile takes up to {MEMORY_FOR_A_JOB}");
    Some(match free < MEMORY_FOR_A_JOB {
        true => Item::warn(
            "memory",
            detail,
            "end other programs (`ps aux --sort=-rss | head`), or ask Slurm for `--mem=8G`",
        ),
        false => Item::pass("memory", detail),
    })
}
