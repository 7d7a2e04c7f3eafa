//! What a step needs of the host to use a card.

use crate::model::Env;
use crate::system::entries_of;
use std::collections::BTreeSet;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

/// The runtime reads them, to choose a card or to take it for another.
const CARD_VARIABLES: [&str; 4] = [
    "HSA_OVERRIDE_GFX_VERSION",
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
];

pub struct Node {
    pub on_host: PathBuf,
    pub inside: String,
}

#[derive(Default)]
pub struct Devices {
    pub nodes: Vec<Node>,
    /// By number: an image may not know the host's group names.
    pub groups: BTreeSet<u32>,
    /// The user space of Hygon's driver.
    pub hyhal: Option<PathBuf>,
    /// Even an empty value counts: it hides every card.
    pub env: Env,
}

impl Devices {
    pub fn hyhal(host_root: &Path) -> Option<PathBuf> {
        ["opt/hyhal", "usr/local/hyhal"]
            .iter()
            .find_map(|it| host_root.join(it).canonicalize().ok())
    }

    /// None on a host with no card.
    pub fn find(host_root: &Path) -> Option<Self> {
        let dri = entries_of(&host_root.join("dev/dri"));
        let mut names = BTreeSet::from(["dev/kfd".to_string(), "dev/mkfd".to_string()]);
        names.extend(dri.map(|entry| format!("dev/dri/{}", entry.file_name().to_string_lossy())));
        let env = CARD_VARIABLES
            .iter()
            .filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?)))
            .collect();
        let mut devices = Self {
            hyhal: Self::hyhal(host_root),
            env,
            ..Self::default()
        };
        for name in names {
            let on_host = host_root.join(&name);
            if let Ok(metadata) = on_host.metadata()
                && metadata.file_type().is_char_device()
            {
                devices.groups.insert(metadata.gid());
                devices.nodes.push(Node {
                    on_host,
                    inside: format!("/{name}"),
                });
            }
        }
        let has_driver = devices.nodes.iter().any(|node| node.inside == "/dev/kfd");
        has_driver.then_some(devices)
    }
}
