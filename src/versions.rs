//! This version of dcuforge, and how to get the one that made an artifact.

use crate::data;
use crate::model::Maker;
use crate::system::digest;
use serde::Serialize;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Each released version has a heading there, as in `## 0.2.0 (commit db3d82c)`.
const CHANGELOG: &str = include_str!("../CHANGELOG.md");

pub fn this_dcuforge() -> Maker {
    let digest = digest::key(&(data::runtime(), data::LAUNCHER_KEY, data::cuda_layer()));
    Maker {
        version: VERSION.into(),
        digest: Some(digest),
        other_keys: Default::default(),
    }
}

/// A dcuforge that may give other bytes than this one.
#[derive(Serialize)]
pub struct OtherVersion {
    pub version: String,
    /// The command that installs it, in a clone of dcuforge. None if its commit is not known.
    pub install: Option<String>,
}

fn commit_of(version: &str) -> Option<&'static str> {
    let heading = format!("## {version} (commit ");
    CHANGELOG
        .lines()
        .find_map(|line| line.strip_prefix(&heading)?.strip_suffix(')'))
}

impl OtherVersion {
    /// None if `maker` is this dcuforge.
    pub fn of(maker: &Maker) -> Option<Self> {
        let own = this_dcuforge();
        if maker.version == own.version && maker.digest == own.digest {
            return None;
        }
        let install = commit_of(&maker.version)
            .map(|commit| format!("git checkout {commit} && cargo install --locked --path ."));
        Some(Self {
            version: maker.version.clone(),
            install,
        })
    }

    /// For a rebuild that failed, or gave other bytes.
    pub fn advice(&self) -> String {
        let version = self.version.escape_debug();
        let maker = if self.version == VERSION {
            format!("It was made by another build of dcuforge {version}.")
        } else {
            format!("It was made by dcuforge {version}, and this is {VERSION}.")
        };
        let way = match &self.install {
            Some(command) => format!("In a clone of dcuforge, `{command}` installs it."),
            None => "The newest CHANGELOG.md of dcuforge names the commit of each version: check \
                     that out, and run `cargo install --locked --path .`."
                .into(),
        };
        format!("{maker} Rebuild with that one. {way}")
    }
}
