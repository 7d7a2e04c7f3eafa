//! The configuration of a rootless Podman service of our own.
//!
//! Before Podman 5 its API drops a container's annotations, so the one for the card's groups must
//! be a default. Podman 4.3 has no variable that adds a file, only one that replaces all. So the
//! user's are merged, as Podman would.

use crate::system::{entries_of, folders, variable};
use std::path::{Path, PathBuf};
use toml::{Table, Value};

pub const KEEPS_GROUPS: &str = "run.oci.keep_original_groups";

/// From the weakest on.
fn users_files() -> Vec<PathBuf> {
    if let Some(only) = variable("CONTAINERS_CONF") {
        return vec![only.into()];
    }
    let own =
        variable("XDG_CONFIG_HOME").map_or_else(|| folders::home().join(".config"), PathBuf::from);
    let mut files = vec![PathBuf::from("/usr/share/containers/containers.conf")];
    for folder in [Path::new("/etc/containers"), &own.join("containers")] {
        let mut parts: Vec<_> = entries_of(&folder.join("containers.conf.d"))
            .map(|it| it.path())
            .filter(|it| it.extension().is_some_and(|it| it == "conf"))
            .collect();
        parts.sort();
        files.push(folder.join("containers.conf"));
        files.extend(parts);
    }
    files
}

fn merge(into: &mut Table, stronger: Table) {
    for (key, value) in stronger {
        match (into.get_mut(&key), value) {
            (Some(Value::Table(own)), Value::Table(more)) => merge(own, more),
            (_, value) => _ = into.insert(key, value),
        }
    }
}

fn with_annotation(texts: impl Iterator<Item = String>) -> Option<String> {
    let mut merged = Table::new();
    for text in texts {
        merge(&mut merged, text.parse().ok()?);
    }
    let containers = merged
        .entry("containers")
        .or_insert(Table::new().into())
        .as_table_mut()?;
    let annotations = containers
        .entry("annotations")
        .or_insert(Value::Array(Vec::new()))
        .as_array_mut()?;
    annotations.push(format!("{KEEPS_GROUPS}=1").into());
    Some(merged.to_string())
}

/// None if a file of the user's is malformed. Podman then says so itself.
pub fn keeping_groups() -> Option<String> {
    with_annotation(users_files().into_iter().flat_map(std::fs::read_to_string))
}

#[test]
fn the_users_settings_stay_and_the_later_file_wins() {
    let files = [
        "engine.runtime = 'crun'\ncontainers.netns = 'none'",
        "engine.runtime = 'runc'\ncontainers.annotations = ['a=b']",
    ];
    let expected = "engine.runtime = 'runc'
        containers = { netns = 'none', annotations = ['a=b', 'run.oci.keep_original_groups=1'] }";
    let merged = with_annotation(files.into_iter().map(String::from)).unwrap();
    assert_eq!(merged.parse::<Table>().unwrap(), expected.parse().unwrap());
}
