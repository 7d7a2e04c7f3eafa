//! Ends a build at a line whose meaning cannot be kept.

use std::fmt;

/// The rules know a stop by these words. The headers' `DCUFORGE_REFUSED` has them too.
pub const LEAD: &str = "cannot keep CUDA's meaning: ";

/// As the compiler names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop {
    pub at: Location,
    pub reason: String,
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// In the form of a compiler's error.
impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: error: {LEAD}{}", self.at, self.reason)
    }
}
