//! Where things are inside a container.

use std::path::Path;

/// The sandbox's root under every engine that has containers, since paths end up in libraries.
pub(super) const CONTAINER_ROOT: &str = "/dcuforge";
pub(super) const CONTAINER_CACHE: &str = "/dcuforge-cache";
const CONTAINER_READ_ONLY: &str = "/dcuforge-read-only";
pub const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];
pub const SHARED_MEMORY_FOLDER: &str = "/dev/shm";

/// Where a container has a folder of `Needs::read_only`. It is the same on every machine.
pub(super) fn read_only_in_container(folder: &Path) -> String {
    format!("{CONTAINER_READ_ONLY}/{}", crate::system::name_of(folder))
}
