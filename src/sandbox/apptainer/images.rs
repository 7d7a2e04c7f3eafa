//! Apptainer keeps no named images, so each is a folder here. A folder runs where a SIF file
//! cannot be mounted.

use super::program::{Apptainer, run_checked};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::sandbox::{Command, Image, ImageFormat, Images, Sandbox, registry};
use crate::system::process::{self, Stream};
use crate::system::scratch::{Scratch, remove_tree, size_of};
use crate::system::{digest, entries_of, folders, name_of, variable};
use docker_credential::DockerCredential;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const TRANSPORTS: [&str; 4] = [
    "docker-archive:",
    "docker-daemon:",
    "oci-archive:",
    "docker://",
];

/// A file, a folder or one of Apptainer's own addresses.
pub fn is_own_kind_of_image(name: &str) -> bool {
    is_path(name) || TRANSPORTS.iter().any(|start| name.starts_with(start))
}

fn is_path(name: &str) -> bool {
    let path = Path::new(name);
    name.to_lowercase().ends_with(".sif")
        || name.starts_with(['/', '.'])
        || path.join("usr/bin").is_dir()
}

pub(super) fn store() -> PathBuf {
    let chosen = ["APPTAINER_CACHEDIR", "SINGULARITY_CACHEDIR"]
        .into_iter()
        .find_map(variable);
    let folder = chosen
        .map_or_else(|| folders::home().join(".apptainer"), PathBuf::from)
        .join("dcuforge");
    std::path::absolute(&folder).unwrap_or(folder)
}

fn stored(name: &str) -> PathBuf {
    store().join(utf8_percent_encode(name, ESCAPED).to_string())
}

/// Changes when a file at or below the path does, down to `depth`.
fn stamp(path: &Path, depth: usize) -> String {
    let entries = walkdir::WalkDir::new(path)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let mut key = String::new();
    for file in entries.filter_map(|entry| entry.metadata().ok()) {
        key = digest::key(&(key, file.size(), file.mtime(), file.mtime_nsec()));
    }
    key
}

/// Has `fill` make a root, and gives it the name once it is whole.
fn add(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let scratch = Scratch::inside(&store())?;
    fill(&scratch.join("root"))?;
    match fs_err::rename(scratch.join("root"), stored(name)) {
        // Another process was quicker.
        Err(_) if stored(name).is_dir() => Ok(()),
        renamed => Ok(renamed?),
    }
}

impl Apptainer {
    /// `image` is a name or an id.
    pub(super) fn path_of(&self, image: &str) -> PathBuf {
        let name = image.rsplit_once('#').map_or(image, |(name, _)| name);
        if is_path(name) {
            std::path::absolute(name).unwrap_or_else(|_| name.into())
        } else {
            stored(name)
        }
    }

    pub(super) fn unpacked(&self, sif: &Path) -> Result<PathBuf> {
        let name = format!("dcuforge/unpacked:{}", stamp(sif, 0));
        if !stored(&name).is_dir() {
            let from = sif.to_string_lossy();
            self.convert(&mut self.command(), &[], &from, &name, &|_| {})?;
        }
        Ok(stored(&name))
    }

    fn convert(
        &self,
        command: &mut std::process::Command,
        flags: &[&str],
        from: &str,
        name: &str,
        each_line: &dyn Fn(&str),
    ) -> Result<()> {
        add(name, |root| {
            // An image is larger than many a /tmp.
            let beside = root.parent().unwrap_or(root);
            command
                .env("APPTAINER_TMPDIR", beside)
                .env("SINGULARITY_TMPDIR", beside);
            command
                .args(["build", "--sandbox", "--fix-perms"])
                .args(flags)
                .arg(root)
                .arg(from);
            run_checked(command, &format!("get {from}"), each_line)
        })
    }
}

impl Images for Apptainer {
    fn list(&self) -> Result<Vec<Image>> {
        let mut images = Vec::new();
        for entry in entries_of(&store()) {
            let escaped = name_of(&entry.path());
            if !escaped.starts_with('.') {
                images.push(Image {
                    name: percent_decode_str(&escaped).decode_utf8_lossy().into(),
                    id: stamp(&entry.path(), 1),
                    bytes: None,
                });
            }
        }
        Ok(images)
    }

    fn size_of(&self, image: &Image) -> u64 {
        size_of(&stored(&image.name).canonicalize().unwrap_or_default())
    }

    fn id_of(&self, name: &str) -> Result<Option<String>> {
        let path = self.path_of(name);
        if !is_path(name) {
            return Ok(path.exists().then(|| format!("{name}#{}", stamp(&path, 1))));
        }
        if !path.exists() {
            let message = format!("there is no image at {name}");
            return Err(Error::usage(message).hint("check the path."));
        }
        // A user's folder may change at any depth; ours never do.
        let stamp = stamp(&path, usize::MAX);
        Ok(Some(format!("{}#{stamp}", path.display())))
    }

    fn pull(&self, name: &str, progress: &dyn Progress) -> Result<()> {
        let from = if is_own_kind_of_image(name) {
            name.into()
        } else {
            format!("docker://{name}")
        };
        let reference = from.trim_start_matches("docker://");
        // As Docker does, a registry on this machine needs no certificate.
        let is_here = ["localhost", "127."]
            .iter()
            .any(|start| reference.starts_with(start));
        registry::with_retries(reference, progress, || {
            let mut command = self.command();
            if let Some(DockerCredential::UsernamePassword(user, password)) =
                registry::login(reference)
            {
                for maker in ["APPTAINER", "SINGULARITY"] {
                    command.env(format!("{maker}_DOCKER_USERNAME"), &user);
                    command.env(format!("{maker}_DOCKER_PASSWORD"), &password);
                }
            }
            let flags: &[&str] = if is_here { &["--no-https"] } else { &[] };
            self.convert(&mut command, flags, &from, name, &|line| {
                progress.output(line)
            })
        })
    }

    fn import(&self, tar: &Path, format: ImageFormat, name: &str) -> Result<()> {
        match format {
            ImageFormat::Layers => {
                // The address has no way to quote a colon.
                let mut command = self.command();
                command.current_dir(tar.parent().unwrap_or(tar));
                let from = format!("docker-archive:{}", name_of(tar));
                self.convert(&mut command, &["--disable-cache"], &from, name, &|_| {})
            }
            ImageFormat::Root => add(name, |root| {
                fs_err::create_dir(root)?;
                let mut command = process::command("tar");
                command
                    .args(["-x", "--no-same-owner", "--exclude=./dev/*"])
                    .args(["--force-local", "-f"])
                    .arg(tar);
                run_checked(command.current_dir(root), "unpack an image", &|_| {})
            }),
        }
    }

    fn portable_name(&self, name: &str) -> String {
        if !is_own_kind_of_image(name) {
            return name.into();
        }
        format!("dcuforge/unpacked:{}", stamp(&self.path_of(name), 1))
    }

    fn export(&self, name: &str, tar: &mut dyn Write) -> Result<ImageFormat> {
        let path = self.path_of(name);
        let mut builder = tar::Builder::new(tar);
        builder.follow_symlinks(false);
        let root = if path.is_file() {
            self.unpacked(&path)?
        } else {
            path.canonicalize()?
        };
        builder.append_dir_all(".", root)?;
        builder.finish()?;
        Ok(ImageFormat::Root)
    }

    fn snapshot(&self, sandbox: &dyn Sandbox, name: &str) -> Result<()> {
        let scratch = Scratch::inside(&store())?;
        let mut tar = fs_err::File::create(scratch.join("root.tar"))?;
        let mut said = Vec::new();
        let command = Command::new(["bash", "-c", include_str!("../../../runtime/pack_root.sh")]);
        let code = sandbox.exec(&command, &mut |stream, chunk| match stream {
            Stream::Out => Ok(tar.write_all(chunk)?),
            Stream::Err => Ok(said.write_all(chunk)?),
        })?;
        if code != 0 {
            let message = format!(
                "the engine could not save an image\n{}",
                String::from_utf8_lossy(&said)
            );
            return Err(Error::environment(message)
                .hint("make it with Docker or Podman, and bring it in a bundle."));
        }
        self.import(&scratch.join("root.tar"), ImageFormat::Root, name)
    }

    fn tag(&self, image: &str, name: &str) -> Result<()> {
        let target = stored(image);
        crate::system::scratch::publish(&stored(name), |link| {
            fs_err::os::unix::fs::symlink(target.file_name().unwrap_or_default(), link)
        })
    }

    fn remove(&self, name: &str) -> Result<()> {
        // Renamed first, so that no half of an image keeps the name.
        let scratch = Scratch::inside(&store())?;
        fs_err::rename(stored(name), scratch.join("root"))?;
        Ok(remove_tree(&scratch.join("root"))?)
    }

    fn folder(&self) -> Option<PathBuf> {
        Some(store())
    }
}
