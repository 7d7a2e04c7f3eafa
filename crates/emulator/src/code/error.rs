//! Why a module cannot be loaded.

#[derive(Debug, PartialEq)]
pub enum LoadError {
    /// It says what is wrong.
    Corrupt(String),
    /// It names what the emulator lacks.
    Unsupported(String),
}

pub type Result<T> = std::result::Result<T, LoadError>;

pub fn corrupt(why: &str) -> LoadError {
    LoadError::Corrupt(why.into())
}

impl From<code_object::Error> for LoadError {
    fn from(error: code_object::Error) -> Self {
        use code_object::Error::{UnknownBundleVersion, UnknownCompression};
        match error {
            UnknownBundleVersion(version) => {
                Self::Unsupported(format!("compressed bundles of version {version}"))
            }
            UnknownCompression(method) => {
                Self::Unsupported(format!("the compression method {method} of a bundle"))
            }
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
