//! Verifies a bundle, and moves what it holds to the store and the engine.

use super::{FORMAT, IMAGE, MANIFEST, MANIFEST_HASH, MARKER, Manifest};
use crate::error::{Error, Result};
use crate::model::{Origin, Recipe, Target, stays_inside};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::sandbox::Engine;
use crate::source::store;
use crate::system::digest::Hashing;
use crate::system::folders;
use crate::system::scratch::Scratch;
use crate::toolchain::Toolchain;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

const MAX_MANIFEST_BYTES: u64 = 16 << 20;
const MAX_MEMBERS: usize = 100_000;

pub fn is_bundle(path: &Path) -> bool {
    let mut start = [0; MARKER.len() + 1];
    let is_read = path.is_file()
        && std::fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok();
    is_read && start.strip_suffix(b"\0") == Some(MARKER.as_bytes())
}

struct Members {
    path: PathBuf,
    places: BTreeMap<String, Range<u64>>,
}

impl Members {
    fn list(path: &Path) -> Result<Self> {
        let mut members = Self {
            path: path.into(),
            places: BTreeMap::new(),
        };
        let mut archive = tar::Archive::new(fs_err::File::open(path)?);
        for entry in archive.entries_with_seek()?.take(MAX_MEMBERS) {
            let entry = entry.map_err(|_| members.damaged("its list of members is broken"))?;
            let start = entry.raw_file_position();
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            members
                .places
                .insert(name, start..start.saturating_add(entry.size()));
        }
        Ok(members)
    }

    fn damaged(&self, why: &str) -> Error {
        Error::usage(format!(
            "the bundle {} is damaged: {why}",
            self.path.display()
        ))
        .hint("copy it again, in binary mode, and compare `sha256sum` on both machines.")
    }

    /// Returns the hash of what was copied.
    fn copy(&self, name: &str, limit: u64, to: impl Write) -> Result<String> {
        let place = self
            .places
            .get(name)
            .ok_or_else(|| self.damaged(&format!("it ends before {name}")))?;
        let mut file = fs_err::File::open(&self.path)?;
        file.seek(SeekFrom::Start(place.start))?;
        let mut hashing = Hashing::new(to);
        io::copy(
            &mut io::BufReader::with_capacity(
                1 << 20,
                file.take(limit.min(place.end - place.start)),
            ),
            &mut hashing,
        )?;
        Ok(hex::encode(hashing.finish()))
    }

    fn manifest(&self) -> Result<Manifest> {
        let mut text = Vec::new();
        let mut stated = Vec::new();
        let hash = self.copy(MANIFEST, MAX_MANIFEST_BYTES, &mut text)?;
        self.copy(MANIFEST_HASH, MAX_MANIFEST_BYTES, &mut stated)?;
        if stated != hash.as_bytes() {
            return Err(
                self.damaged("its manifest has the wrong hash, or is over the limit of 16 MiB")
            );
        }
        let unreadable = |error: serde_json::Error| self.damaged(&error.to_string());
        let value: serde_json::Value = serde_json::from_slice(&text).map_err(unreadable)?;
        if value["format"] != FORMAT {
            let message = format!(
                "the bundle {} has format {}",
                self.path.display(),
                value["format"]
            );
            return Err(Error::usage(message).hint("use a newer dcuforge."));
        }
        serde_json::from_value(value).map_err(unreadable)
    }
}

pub struct Bundle {
    members: Members,
    manifest: Manifest,
}

impl Bundle {
    pub fn open(path: &Path) -> Result<Self> {
        let members = Members::list(path)?;
        Ok(Self {
            manifest: members.manifest()?,
            members,
        })
    }

    pub fn targets(&self) -> Result<Vec<Target>> {
        self.manifest
            .targets
            .iter()
            .map(|id| Target::of_arch(id))
            .collect()
    }

    pub fn toolchain(&self) -> Option<Toolchain> {
        let own = &self.manifest.toolchain;
        Some(Toolchain::ready(
            own.name.clone(),
            Some(own.image.clone()?),
            own.scripts.clone(),
        ))
    }

    fn verified<T>(&self, member: &str, keep: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let scratch = Scratch::inside(&folders::cache())?;
        let file = scratch.join("member.tar");
        let hash = self
            .members
            .copy(member, u64::MAX, fs_err::File::create(&file)?)?;
        if self.manifest.sha256.get(member) != Some(&hash) {
            return Err(self
                .members
                .damaged(&format!("{member} has the wrong hash")));
        }
        keep(&file)
    }

    /// Fills the store, adds the shims that the recipes name, and returns the recipes.
    pub fn unpack(&self, rules: &mut Rules) -> Result<Vec<Recipe>> {
        for (request, member) in &self.manifest.packages {
            self.verified(member, |file| store::add(request, file))?;
        }
        rules.shims.extend(self.manifest.shims.clone());
        let mut recipes: Vec<_> = self
            .manifest
            .recipes
            .iter()
            .cloned()
            .map(Recipe::from)
            .collect();
        for recipe in &mut recipes {
            let is_sound = !recipe.name.contains('/')
                && recipe
                    .source
                    .subdirectory
                    .as_deref()
                    .is_none_or(stays_inside);
            let (Origin::Archive(member), true) = (&mut recipe.source.origin, is_sound) else {
                return Err(self.members.damaged("a recipe leads outside it"));
            };
            *member = self.verified(&member.to_string_lossy(), store::add_content)?;
        }
        Ok(recipes)
    }

    /// An image of that name on the engine is left as it is.
    pub fn load_image(
        &self,
        engine: &dyn Engine,
        toolchain: &Toolchain,
        progress: &dyn Progress,
    ) -> Result<()> {
        let own = &self.manifest.toolchain;
        let (Some(images), Some(format), Some(name)) =
            (engine.images(), own.image_format, &own.image)
        else {
            return Ok(());
        };
        if toolchain.image_name() != *name || images.id_of(name)?.is_some() {
            return Ok(());
        }
        progress.stage(&format!("loading the image {name} (once)"));
        self.verified(IMAGE, |tar| images.import(tar, format, name))
    }
}
