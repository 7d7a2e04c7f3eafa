//! What is wrong with the bytes.

use std::fmt::{self, Display};

#[derive(Debug, PartialEq)]
pub enum Error {
    NotABundle,
    TruncatedBundle,
    OverlappingEntries,
    UnknownBundleVersion(u64),
    UnknownCompression(u64),
    ExpandsPastLimit { max_bytes: u64, max_ratio: u64 },
    DamagedCompression(String),
    DamagedCodeObject(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotABundle => {
                write!(out, "something that is no offload bundle stands among them")
            }
            Self::TruncatedBundle => write!(out, "an offload bundle is cut off"),
            Self::OverlappingEntries => write!(out, "the entries of an offload bundle overlap"),
            Self::UnknownBundleVersion(version) => {
                write!(out, "compressed bundles of version {version} are not known")
            }
            Self::UnknownCompression(method) => {
                write!(out, "compression method {method} is not known")
            }
            Self::ExpandsPastLimit {
                max_bytes,
                max_ratio,
            } => write!(
                out,
                "a bundle expands past the limit ({} GiB, or {max_ratio} times its size)",
                max_bytes >> 30
            ),
            Self::DamagedCompression(why) => write!(out, "a compressed bundle is damaged: {why}"),
            Self::DamagedCodeObject(why) => {
                write!(out, "a code object is cut off or damaged: {why}")
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::DamagedCodeObject(error.to_string())
    }
}
