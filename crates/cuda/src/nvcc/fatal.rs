//! Why nvcc does nothing.

use std::fmt;

#[derive(Debug, PartialEq)]
pub struct Fatal(pub String);

pub type Result<T> = std::result::Result<T, Fatal>;

/// In nvcc's form, which build tools and the rules know.
impl fmt::Display for Fatal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "nvcc fatal   : {}", self.0)
    }
}

impl std::error::Error for Fatal {}

pub fn fatal<T>(message: impl Into<String>) -> Result<T> {
    Err(Fatal(message.into()))
}
