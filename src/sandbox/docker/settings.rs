//! What a container is made with.

use super::DockerEngine;
use super::podman_config::KEEPS_GROUPS;
use crate::gpu::Devices;
use crate::sandbox::layout::{CONTAINER_CACHE, CONTAINER_ROOT, read_only_in_container};
use crate::sandbox::{self, Needs, Visit};
use crate::system::digest;
use bollard::models::{ContainerCreateBody, DeviceMapping, HostConfig, Mount, MountType};
use std::path::Path;

/// Holds the container's name: images pass labels on, so the label alone does not make it ours.
pub const LABEL: &str = "dcuforge.container";
const SHARED_MEMORY: i64 = 16 << 30;

/// Stands in for a cache folder that the engine cannot see.
pub fn volume_for(cache: &Path) -> String {
    let system = rustix::system::uname();
    let machine = system.nodename().to_string_lossy();
    let key = digest::key(&(machine, cache.to_string_lossy()));
    format!("dcuforge-cache-{key}")
}

fn caches_of(needs: &Needs) -> Vec<sandbox::Mount> {
    let mount = |folder: &Path, inside, is_read_only| sandbox::Mount {
        on_host: folder.into(),
        inside,
        is_read_only,
    };
    let writable = needs
        .cache
        .map(|folder| mount(folder, CONTAINER_CACHE.into(), false));
    let read_only = needs
        .read_only
        .iter()
        .map(|folder| mount(folder, read_only_in_container(folder), true));
    writable.into_iter().chain(read_only).collect()
}

fn volume_in_place_of(cache: &sandbox::Mount) -> Mount {
    Mount {
        typ: Some(MountType::VOLUME),
        source: Some(volume_for(&cache.on_host)),
        target: Some(cache.inside.clone()),
        read_only: Some(cache.is_read_only),
        ..Default::default()
    }
}

pub fn bind(mount: &sandbox::Mount, is_podman: bool, host: &mut HostConfig) {
    let source = mount.on_host.to_string_lossy().into_owned();
    let target = mount.inside.clone();
    // Podman reads a mount as a line of CSV, so there a comma or a quote needs the older form.
    if is_podman && format!("{source}{target}").contains([',', '"']) {
        let access = if mount.is_read_only { "ro" } else { "rw" };
        host.binds
            .get_or_insert_default()
            .push(format!("{source}:{target}:{access}"));
    } else {
        let bind = Mount {
            typ: Some(MountType::BIND),
            source: Some(source),
            target: Some(target),
            read_only: Some(mount.is_read_only),
            ..Default::default()
        };
        host.mounts.get_or_insert_default().push(bind);
    }
}

/// Then no thread starts under glibc 2.34 or later, which most vendors' images have.
fn refuses_clone3(docker_version: &str) -> bool {
    let numbers: Vec<u32> = docker_version
        .split(|it: char| !it.is_ascii_digit())
        .map_while(|it| it.parse().ok())
        .collect();
    !numbers.is_empty() && numbers < vec![20, 10, 10]
}

impl DockerEngine {
    pub(super) fn settings(&self, needs: &Needs, cache_mount: MountType) -> ContainerCreateBody {
        let mut host = needs
            .devices
            .map(|devices| self.passthrough(devices))
            .unwrap_or_default();
        for cache in caches_of(needs) {
            if cache_mount == MountType::BIND {
                bind(&cache, self.is_podman, &mut host);
            } else {
                let mounts = host.mounts.get_or_insert_default();
                mounts.push(volume_in_place_of(&cache));
            }
        }
        if let Some(visit) = needs.visit {
            self.apply_visit(visit, &mut host);
        }
        let security_options = host.security_opt.get_or_insert_default();
        // SELinux would keep the container out of what is mounted, and relabelling would change
        // the user's folders.
        security_options.push("label=disable".into());
        if !self.is_podman && refuses_clone3(&self.version) {
            security_options.push("seccomp=unconfined".into());
        }
        let watchdog = ["bash", "-c", include_str!("../../../runtime/watchdog.sh")];
        let memory = needs.memory.map(|bytes| bytes as i64);
        ContainerCreateBody {
            image: needs.image.map(String::from),
            // Vendors' entrypoints look for devices, and fail without them.
            // This one does no harm in an image that is made of the container.
            entrypoint: Some(vec!["env".into()]),
            cmd: Some(watchdog.map(String::from).into()),
            user: Some("0:0".into()),
            working_dir: Some(CONTAINER_ROOT.into()),
            open_stdin: Some(true),
            stdin_once: Some(true),
            host_config: Some(HostConfig {
                auto_remove: Some(true),
                network_mode: Some(if needs.network { "host" } else { "none" }.into()),
                memory,
                memory_swap: memory,
                ..host
            }),
            ..Default::default()
        }
    }

    fn apply_visit(&self, visit: &Visit, host: &mut HostConfig) {
        host.shm_size = visit.shared_memory.map(|bytes| bytes as i64);
        let added = host.group_add.get_or_insert_default();
        if !self.is_rootless {
            let groups = rustix::process::getgroups().unwrap_or_default();
            added.extend(groups.iter().map(|group| group.as_raw().to_string()));
        }
    }

    /// As `UID:GID`. None where the container's root is the user already.
    pub(super) fn user(&self) -> Option<String> {
        let (user, group) = (rustix::process::getuid(), rustix::process::getgid());
        if self.is_rootless || user.is_root() {
            return None;
        }
        Some(format!("{}:{}", user.as_raw(), group.as_raw()))
    }

    fn passthrough(&self, devices: &Devices) -> HostConfig {
        let nodes = devices.nodes.iter().map(|node| DeviceMapping {
            path_on_host: Some(node.on_host.to_string_lossy().into()),
            path_in_container: Some(node.inside.clone()),
            cgroup_permissions: Some("rwm".into()),
        });
        let driver = devices.hyhal.iter().map(|folder| Mount {
            typ: Some(MountType::BIND),
            source: Some(folder.to_string_lossy().into()),
            target: Some("/opt/hyhal".into()),
            read_only: Some(true),
            ..Default::default()
        });
        // Without root, a number inside is another group outside; crun can keep the user's own.
        let mut groups = Vec::new();
        let mut annotations = None;
        if self.is_rootless {
            annotations = Some([(KEEPS_GROUPS.into(), "1".into())].into());
        } else {
            groups.extend(devices.groups.iter().map(u32::to_string));
        }
        HostConfig {
            devices: Some(nodes.collect()),
            group_add: Some(groups),
            annotations,
            mounts: Some(driver.collect()),
            shm_size: Some(SHARED_MEMORY),
            ..Default::default()
        }
    }
}

#[test]
fn docker_lets_threads_start_from_20_10_10_on() {
    for old in [
        "1.13.1",
        "18.09.0",
        "18.09.7-ce",
        "19.03.15",
        "20.10.5+dfsg1",
        "20.10.9",
    ] {
        assert!(refuses_clone3(old), "{old}");
    }
    for new in ["20.10.10", "20.10.24+dfsg1", "24.0.2", "28.2.2", "dev", ""] {
        assert!(!refuses_clone3(new), "{new}");
    }
}
