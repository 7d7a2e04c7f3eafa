//! Finding, pulling and making images.

use super::DockerEngine;
use super::api::{call, chunks_of, engine_error};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::sandbox::{Image, ImageFormat, Images, Sandbox, registry};
use crate::system::ASYNC;
use bollard::auth::DockerCredentials;
use bollard::errors::Error as ApiError;
use bollard::models::{ContainerConfig, CreateImageInfo};
use bollard::query_parameters::{
    CommitContainerOptions, CreateImageOptions, ImportImageOptions, ListImagesOptions,
    RemoveImageOptions, TagImageOptions,
};
use bytesize::ByteSize;
use docker_credential::DockerCredential;
use futures_util::{StreamExt, TryStreamExt};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Repository and tag. With no tag, a pull would fetch every one.
fn split(name: &str) -> (Option<String>, Option<String>) {
    let tagged = name
        .split_once('@')
        .or_else(|| name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')));
    let (repository, tag) = tagged.unwrap_or((name, "latest"));
    (Some(repository.into()), Some(tag.into()))
}

fn credentials(image: &str) -> Option<DockerCredentials> {
    let blank = DockerCredentials {
        serveraddress: registry::host_of(image).map(String::from),
        ..Default::default()
    };
    Some(match registry::login(image)? {
        DockerCredential::IdentityToken(token) => DockerCredentials {
            identitytoken: Some(token),
            ..blank
        },
        DockerCredential::UsernamePassword(user, password) => DockerCredentials {
            username: Some(user),
            password: Some(password),
            ..blank
        },
    })
}

/// Sums the layers' progress, so that a pull takes a line for each percent and not for each packet.
#[derive(Default)]
struct PullProgress {
    /// The bytes that are done and those in all, by status and then by layer.
    layers: BTreeMap<String, BTreeMap<String, (i64, i64)>>,
    /// The status and the percentage of the last line.
    last: Option<(String, i64)>,
}

impl PullProgress {
    fn line(&mut self, info: CreateImageInfo) -> Option<String> {
        let layer = info.id.unwrap_or_default();
        let status = info.status?;
        let Some(bytes) = info.progress_detail.and_then(|it| it.current.zip(it.total)) else {
            return Some(format!("{layer} {status}").trim().into());
        };
        let layers = self.layers.entry(status.clone()).or_default();
        layers.insert(layer, bytes);
        let done: i64 = layers.values().map(|(done, _)| done).sum();
        let total: i64 = layers.values().map(|(_, total)| total).sum();
        let percent = (done * 100).checked_div(total)?;
        let now = Some((status.clone(), percent));
        if self.last == now {
            return None;
        }
        self.last = now;
        let [done, total] = [done, total].map(|bytes| ByteSize(bytes as u64));
        Some(format!("{status}: {done} of {total}"))
    }
}

impl Images for DockerEngine {
    fn list(&self) -> Result<Vec<Image>> {
        let request = self.client.list_images(None::<ListImagesOptions>);
        let mut images = Vec::new();
        for image in call("list its images", request)? {
            for name in image.repo_tags {
                images.push(Image {
                    name,
                    id: image.id.clone(),
                    bytes: u64::try_from(image.size).ok(),
                });
            }
        }
        Ok(images)
    }

    fn id_of(&self, name: &str) -> Result<Option<String>> {
        let malformed = || {
            Error::usage(format!("`{name}` is not an image's name")).hint(
                "`docker images` lists them. A SIF file or a folder needs --engine apptainer.",
            )
        };
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-/:@".contains(&byte);
        if name.is_empty() || !name.bytes().all(is_allowed) {
            return Err(malformed());
        }
        match ASYNC.block_on(self.client.inspect_image(name)) {
            Ok(image) => Ok(image.id),
            Err(ApiError::DockerResponseServerError {
                status_code: 404, ..
            }) => Ok(None),
            Err(ApiError::DockerResponseServerError {
                status_code: 400, ..
            }) => Err(malformed()),
            Err(error) => Err(engine_error("look at an image", error)),
        }
    }

    fn pull(&self, name: &str, progress: &dyn Progress) -> Result<()> {
        registry::with_retries(name, progress, || {
            let (from_image, tag) = split(name);
            let options = CreateImageOptions {
                from_image,
                tag,
                ..Default::default()
            };
            let mut shown = PullProgress::default();
            let pull = self
                .client
                .create_image(Some(options), None, credentials(name))
                .try_for_each(|info| {
                    if let Some(line) = shown.line(info) {
                        progress.output(&line);
                    }
                    std::future::ready(Ok(()))
                });
            call(&format!("pull {name}"), pull)
        })
    }

    fn import(&self, tar: &Path, format: ImageFormat, name: &str) -> Result<()> {
        let chunks = chunks_of(tar)?;
        match format {
            // The archive has its name in it.
            ImageFormat::Layers => {
                let options = ImportImageOptions {
                    quiet: true,
                    ..Default::default()
                };
                let load = self.client.import_image_stream(options, chunks, None);
                call("load an image", load.try_collect::<Vec<_>>()).map(drop)
            }
            ImageFormat::Root => {
                let (repo, tag) = split(name);
                let options = CreateImageOptions {
                    from_src: Some("-".into()),
                    repo,
                    tag,
                    ..Default::default()
                };
                let body = bollard::body_try_stream(chunks);
                let import = self.client.create_image(Some(options), Some(body), None);
                call("import an image", import.try_collect::<Vec<_>>()).map(drop)
            }
        }
    }

    fn export(&self, name: &str, tar: &mut dyn Write) -> Result<ImageFormat> {
        // With no tag, every image of the repository would come.
        let is_tagged = name
            .rsplit('/')
            .next()
            .is_some_and(|last| last.contains([':', '@']));
        let name = if is_tagged {
            name.into()
        } else {
            format!("{name}:latest")
        };
        let mut chunks = std::pin::pin!(self.client.export_image(&name));
        while let Some(chunk) = ASYNC.block_on(chunks.next()) {
            tar.write_all(&chunk.map_err(|error| engine_error("save an image", error))?)?;
        }
        Ok(ImageFormat::Layers)
    }

    fn snapshot(&self, sandbox: &dyn Sandbox, name: &str) -> Result<()> {
        let (repo, tag) = split(name);
        let options = CommitContainerOptions {
            container: Some(sandbox.id().into()),
            repo,
            tag,
            ..Default::default()
        };
        let config = ContainerConfig {
            cmd: Some(vec!["bash".into()]),
            working_dir: Some("/".into()),
            ..Default::default()
        };
        let request = self.client.commit_container(options, config);
        call("save an image", request).map(drop)
    }

    fn tag(&self, image: &str, name: &str) -> Result<()> {
        let (repo, tag) = split(name);
        let options = TagImageOptions { repo, tag };
        call("tag an image", self.client.tag_image(image, Some(options)))
    }

    fn remove(&self, name: &str) -> Result<()> {
        let request = self
            .client
            .remove_image(name, None::<RemoveImageOptions>, None);
        call(&format!("remove {name}"), request).map(drop)
    }

    fn folder(&self) -> Option<PathBuf> {
        self.storage
            .as_ref()
            .filter(|_| self.remote.is_none())
            .map(PathBuf::from)
    }
}
