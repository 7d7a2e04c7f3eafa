//! Packs what was fetched.

use super::{BundledToolchain, FORMAT, IMAGE, MANIFEST, MARKER, Manifest};
use crate::commands::{self, Fetched};
use crate::error::{Error, Result};
use crate::model::{Fix, Recipe, Secrets};
use crate::pipeline::Builder;
use crate::system::digest::Hashing;
use crate::system::scratch::Scratch;
use crate::system::tarball::Tarball;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

struct Packer {
    tar: tar::Builder<fs_err::File>,
    sha256: BTreeMap<String, String>,
}

impl Packer {
    /// The member is streamed, since an image may be larger than memory and than TMPDIR.
    fn add<T>(&mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        let mut member = self.tar.append_writer(&mut header, name)?;
        let mut hashing = Hashing::new(&mut member);
        let filled = fill(&mut hashing)?;
        self.sha256
            .insert(name.into(), hex::encode(hashing.finish()));
        member.finish()?;
        Ok(filled)
    }

    /// Returns the recipe as the bundle holds it.
    fn add_source(&mut self, member: String, recipe: &Recipe, fetched: &Fetched) -> Result<Recipe> {
        self.add(&member, |out| fetched.write_source(Tarball::to(out)))?;
        Ok(fetched.frozen(recipe, member.into()))
    }
}

pub fn write(builder: &Builder, recipes: &[Recipe], with_image: bool, path: &Path) -> Result<()> {
    let Builder {
        engine,
        toolchain,
        rules,
        options,
        observer,
    } = builder;
    if with_image && engine.images().is_none() {
        return Err(Error::usage("--engine host has no image to bundle")
            .hint("drop --with-image, or name a toolchain."));
    }
    if path.exists() && !super::is_bundle(path) {
        return Err(
            Error::usage(format!("{} exists, and is no bundle", path.display()))
                .hint("name another file with --out."),
        );
    }
    let beside = Scratch::inside(path.parent().unwrap_or(path))?;
    let mut packer = Packer {
        tar: tar::Builder::new(fs_err::File::create(beside.join("part"))?),
        sha256: [].into(),
    };
    packer.add(MARKER, |_| Ok(()))?;
    let mut bundled = Vec::new();
    let mut packages = Vec::new();
    for (number, recipe) in recipes.iter().enumerate() {
        let fetched = commands::fetch(builder, recipe)?;
        let frozen = packer.add_source(format!("sources/{number}.tar"), recipe, &fetched)?;
        let stored = frozen.concealed(&mut Secrets::among(&recipe.env, &options.env))?;
        for name in stored.missing_secrets() {
            observer.note(&format!(
                "the bundle does not hold the value of {name}; its build needs --env {name}=VALUE"
            ));
        }
        bundled.push(stored.into());
        for (request, file) in fetched.packages {
            let member = format!(
                "packages/{}.tar",
                file.file_name().unwrap_or_default().to_string_lossy()
            );
            if !packer.sha256.contains_key(&member) {
                packer.add(&member, |out| {
                    Ok(io::copy(&mut fs_err::File::open(&file)?, out)?)
                })?;
            }
            packages.push((request, member));
        }
    }
    let mut image_format = None;
    if let Some(images) = engine.images().filter(|_| with_image) {
        observer.stage("packing the image");
        image_format = Some(packer.add(IMAGE, |out| images.export(&toolchain.image_name(), out))?);
    }
    let is_named = |name: &String| {
        recipes
            .iter()
            .any(|recipe| recipe.fixes.contains(&Fix::Shim(name.clone())))
    };
    let manifest = Manifest {
        format: FORMAT,
        targets: options
            .targets
            .iter()
            .map(|target| target.id.clone())
            .collect(),
        toolchain: BundledToolchain {
            name: toolchain.name.clone(),
            image: engine
                .images()
                .map(|images| images.portable_name(&toolchain.image_name())),
            scripts: toolchain.scripts.clone(),
            image_format,
        },
        recipes: bundled,
        shims: rules
            .shims
            .clone()
            .into_iter()
            .filter(|(name, _)| is_named(name))
            .collect(),
        packages,
        sha256: packer.sha256.clone(),
    };
    packer.add(MANIFEST, |out| {
        Ok(serde_json::to_writer_pretty(out, &manifest).map_err(io::Error::from)?)
    })?;
    let own_hash = packer.sha256[MANIFEST].clone();
    packer.add(super::MANIFEST_HASH, |out| {
        Ok(out.write_all(own_hash.as_bytes())?)
    })?;
    packer.tar.into_inner()?.sync_all()?;
    Ok(fs_err::rename(beside.join("part"), path)?)
}
