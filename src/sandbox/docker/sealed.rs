//! The container in which a user's own command runs: a read-only twin of the one that was set up.
//!
//! An engine cannot make a running container read-only. So what the two share lies in volumes, to
//! most of which only the first can write.

use super::DockerEngine;
use super::api::call;
use super::settings::bind;
use crate::error::Result;
use crate::sandbox::layout::CONTAINER_ROOT;
use crate::sandbox::{self, Changes, Needs, SHARED_MEMORY_FOLDER, TEMPORARY_FOLDERS, Visit};
use crate::system::ASYNC;
use crate::system::cleanup::{Guard, guarded};
use bollard::Docker;
use bollard::models::{ContainerConfig, ContainerCreateBody, HostConfig, Mount, MountType};
use bollard::query_parameters::{
    CommitContainerOptions, InspectContainerOptions, RemoveImageOptions,
};
use std::path::Path;

/// After a kill, the first container must outlast its twin, or its volumes would stay.
const LINGER: &str = "\nsleep 5";

pub struct Sealed {
    settings: ContainerCreateBody,
    /// The volumes to which the twin can write too.
    writable: Vec<String>,
    /// Whether the setup may change the image's own folders.
    needs_commit: bool,
    is_podman: bool,
    /// Who the command runs as, if not as root.
    pub user: Option<String>,
}

fn volume(target: String) -> Mount {
    Mount {
        typ: Some(MountType::VOLUME),
        target: Some(target),
        ..Default::default()
    }
}

fn has_mount(visit: &Visit, folder: &str) -> bool {
    visit
        .mounts
        .iter()
        .any(|mount| Path::new(&mount.inside) == Path::new(folder))
}

fn host_of(settings: &mut ContainerCreateBody) -> &mut HostConfig {
    settings.host_config.get_or_insert_default()
}

impl Sealed {
    /// Gives the first container, which has the settings `first`, its mounts and the volumes that
    /// the two share.
    pub fn beside(
        first: &mut ContainerCreateBody,
        engine: &DockerEngine,
        needs: &Needs,
        visit: &Visit,
    ) -> Self {
        let mut settings = first.clone();
        for mount in &visit.setup_mounts {
            bind(mount, engine.is_podman, host_of(first));
        }
        let host = host_of(&mut settings);
        for mount in &visit.mounts {
            bind(mount, engine.is_podman, host);
        }
        host.readonly_rootfs = Some(true);
        if visit.shared_memory.is_none() && !has_mount(visit, SHARED_MEMORY_FOLDER) {
            // Then there is no /dev/shm at all.
            host.ipc_mode = Some("none".into());
            host.shm_size = None;
        }
        // Podman would give a read-only container a tmpfs at each of these.
        let covered = TEMPORARY_FOLDERS.into_iter().chain(["/run"]);
        let covered = covered.filter(|folder| engine.is_podman && !has_mount(visit, folder));
        let mut writable: Vec<_> = visit
            .work_folders()
            .iter()
            .map(|name| format!("{CONTAINER_ROOT}/{name}"))
            .collect();
        let shared = covered
            .chain([CONTAINER_ROOT])
            .map(String::from)
            .chain(writable.clone());
        if visit.may_build {
            writable.push(CONTAINER_ROOT.into());
        }
        let mounts = host_of(first).mounts.get_or_insert_default();
        mounts.extend(shared.map(volume));
        if !has_mount(visit, protocol::USUAL_TOOLKIT) {
            mounts.push(volume(protocol::USUAL_TOOLKIT.into()));
        }
        if let Some(script) = first.cmd.as_mut().and_then(|words| words.last_mut()) {
            *script += LINGER;
        }

        let needs_commit = needs.changes != Changes::Nothing || visit.has_scripts;
        Self {
            settings,
            writable,
            needs_commit,
            is_podman: engine.is_podman,
            user: engine.user(),
        }
    }

    /// Of the twin of the container `first`. The guard removes an image that was made for it.
    pub fn settings(
        &self,
        client: &Docker,
        first: &str,
        more: &[sandbox::Mount],
    ) -> Result<(ContainerCreateBody, Option<Guard>)> {
        let mut settings = self.settings.clone();
        let host = host_of(&mut settings);
        for mount in more {
            bind(mount, self.is_podman, host);
        }
        let request = client.inspect_container(first, None::<InspectContainerOptions>);
        let found = call("look at a container", request)?;
        let mounts = host.mounts.get_or_insert_default();
        // Among them is each VOLUME of the image, which would otherwise be a new and writable one.
        for shared in found.mounts.unwrap_or_default() {
            let (Some(name), Some(target)) =
                (shared.name.filter(|it| !it.is_empty()), shared.destination)
            else {
                continue;
            };
            let is_there =
                |it: &Mount| it.target.as_deref().map(Path::new) == Some(Path::new(&target));
            if !mounts.iter().any(is_there) {
                let read_only = Some(!self.writable.contains(&target));
                mounts.push(Mount {
                    source: Some(name),
                    read_only,
                    ..volume(target)
                });
            }
        }
        // The devices and the mounts in /dev stay as they are.
        let usual = found.host_config.and_then(|it| it.readonly_paths);
        host.readonly_paths =
            usual.map(|usual| [usual, vec!["/dev".into(), "/dev/mqueue".into()]].concat());

        if !self.needs_commit {
            return Ok((settings, None));
        }
        let (image, removal) = commit(client, first)?;
        settings.image = Some(image);
        Ok((settings, Some(removal)))
    }
}

/// `clean --images` knows the name, for what a killed run leaves.
fn commit(client: &Docker, container: &str) -> Result<(String, Guard)> {
    let (repo, tag) = ("dcuforge/run", &container[..12]);
    let name = format!("{repo}:{tag}");
    let options = CommitContainerOptions {
        container: Some(container.into()),
        repo: Some(repo.into()),
        tag: Some(tag.into()),
        pause: false,
        ..Default::default()
    };
    // Only once it is saved can a signal's handler remove it.
    guarded(|| {
        let request = client.commit_container(options, ContainerConfig::default());
        call("save an image", request)?;
        let client = client.clone();
        let image = name.clone();
        let remove = move || {
            let options = RemoveImageOptions {
                noprune: true,
                ..Default::default()
            };
            let _ = ASYNC.block_on(client.remove_image(&name, Some(options), None));
        };
        Ok((image, remove))
    })
}
