//! Where dcuforge keeps and finds things.

use super::variable;
use std::path::PathBuf;

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(std::env::temp_dir)
}

fn chosen(own: &str, standard: &str, in_home: &str) -> PathBuf {
    let folder = match (variable(own), variable(standard)) {
        (Some(own), _) => PathBuf::from(own),
        (None, Some(standard)) => PathBuf::from(standard).join("dcuforge"),
        (None, None) => home().join(in_home).join("dcuforge"),
    };
    std::path::absolute(&folder).unwrap_or(folder)
}

pub fn cache() -> PathBuf {
    chosen("DCUFORGE_CACHE_DIR", "XDG_CACHE_HOME", ".cache")
}

pub fn config() -> PathBuf {
    chosen("DCUFORGE_CONFIG_DIR", "XDG_CONFIG_HOME", ".config")
}

/// For what belongs to the user. XDG's rule is that a relative path counts as none.
pub fn data() -> PathBuf {
    let chosen = std::env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|it| it.is_absolute());
    chosen
        .unwrap_or_else(|| home().join(".local/share"))
        .join("dcuforge")
}

/// The folder that holds the host's `dev/`, `sys/` and `opt/hyhal`.
pub fn host_root() -> PathBuf {
    let root = PathBuf::from(variable("DCUFORGE_HOST_ROOT").unwrap_or_else(|| "/".into()));
    std::path::absolute(&root).unwrap_or(root)
}
