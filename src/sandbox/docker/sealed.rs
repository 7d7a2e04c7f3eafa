//! The container in which a user's own command runs: a read-only twin of the one that was set up.
//!
//! An engine cannot make a running container read-only. So what the two share lies in volumes, to
//! most of which only the first can write.

use super::settings::bind;
use super::{DockerEngine, call};
use crate::error::Result;
use crate::sandbox::{
    self, CONTAINER_ROOT, Changes, Needs, SHARED_MEMORY_FOLDER, TEMPORARY_FOLDERS, Visit,
};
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
    /// Gives the first container, which has the settings `first`, its mounts and the volumes that the two share.
    pub fn beside(
        first: &mut ContainerCreateBody,
        engine: &DockerEngine,
        needs: &Needs,
        visit: &Visit,
    ) -> Self {
        let mut settings = first.clone();
        visit
            .setup_mounts
            .iter()
            .for_each(|mount| bind(mount, engine.is_podman, host_of(first)));
        visit
            .mounts
            .iter()
            .for_each(|mount| bind(mount, engine.is_podman, host_of(&mut settings)));
        host_of(&mut settings).readonly_rootfs = Some(true);
        if visit.shared_memory.is_none() && !has_mount(visit, SHARED_MEMORY_FOLDER) {
            // Then there is no /dev/shm at all.
            (
                host_of(&mut settings).ipc_mode,
                host_of(&mut settings).shm_size,
            ) = (Some("none".into()), None);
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
        writable.extend(visit.may_build.then(|| CONTAINER_ROOT.into()));
        host_of(first)
            .mounts
            .get_or_insert_default()
            .extend(shared.map(volume));
        first
            .cmd
            .iter_mut()
            .flat_map(|words| words.last_mut())
            .for_each(|script| *script += LINGER);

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
        more.iter()
            .for_each(|mount| bind(mount, self.is_podman, host));
        let found = call(
            "look at a container",
            client.inspect_container(first, None::<InspectContainerOptions>),
        )?;
        let mounts = host.mounts.get_or_insert_default();
        // Among them is each VOLUME of the image, which would otherwise be a new and writable one.
        for shared in found.mounts.unwrap_or_default() {
            let (Some(name), Some(target)) =
                (shared.name.filter(|it| !it.is_empty()), shared.destination)
            else {
                continue;
            };
            if !mounts
                .iter()
                .any(|it| it.target.as_deref().map(Path::new) == Some(Path::new(&target)))
            {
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

        let Some((image, removal)) = self
            .needs_commit
            .then(|| commit(client, first))
            .transpose()?
        else {
            return Ok((settings, None));
        };
        Ok((
            ContainerCreateBody {
                image: Some(image),
                ..settings
            },
            Some(removal),
        ))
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
        call(
            "save an image",
            client.commit_container(options, ContainerConfig::default()),
        )?;
        let (client, options) = (
            client.clone(),
            RemoveImageOptions {
                noprune: true,
                ..Default::default()
            },
        );
        Ok((name.clone(), move || {
            _ = ASYNC.block_on(client.remove_image(&name, Some(options), None))
        }))
    })
}
