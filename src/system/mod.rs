//! What dcuforge needs of the machine it runs on.

pub mod cache;
pub mod cleanup;
pub mod delivery;
pub mod digest;
pub mod folders;
pub mod home;
mod joined_thread;
pub mod logs;
mod moving;
pub mod network;
pub mod process;
pub mod process_lock;
pub mod scratch;
pub mod tarball;

pub use joined_thread::JoinedThread;

use std::fs::DirEntry;
use std::path::Path;
use std::sync::LazyLock;
use tokio::runtime::{Builder, Runtime};

/// The pipeline is plain sequential code; only the engine's client and the signal handler are
/// asynchronous.
pub static ASYNC: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("the system can start a thread")
});

/// A static glibc would load the host's name-service modules, which belong to another glibc and
/// crash it.
pub fn use_builtin_name_services() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both are C strings that outlive the call, and no other thread runs yet.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}

/// As much of a name or a version as suits a file's name and a shell.
pub fn file_name(text: &str) -> String {
    let is_allowed = |it: char| it.is_alphanumeric() || "._-+~".contains(it);
    let plain = text.replace(|it| !is_allowed(it), "_");
    let plain = &plain[..plain.floor_char_boundary(100)];
    if plain.starts_with(char::is_alphanumeric) {
        plain.into()
    } else {
        format!("0{plain}")
    }
}

/// The last component of a path, or nothing.
pub fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into()
}

/// What can be read of a folder. One that is missing has no entries.
pub fn entries_of(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}

/// In bytes.
pub fn free_memory() -> Option<u64> {
    let listing = std::fs::read_to_string("/proc/meminfo").ok()?;
    let field = |name: &str| {
        listing
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().strip_suffix(" kB"))
    };
    let kibibytes = field("MemAvailable:").or_else(|| field("MemFree:"))?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

/// A variable's value, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
