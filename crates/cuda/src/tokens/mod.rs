//! The token stage: what no header can express, on the real preprocessor's output.

use crate::{Location, Stop};

pub struct Options<'a> {
    /// Whether the file that a line marker names is the user's.
    pub is_users: &'a dyn Fn(&str) -> bool,
    pub is_for_device: bool,
    /// Of a warp.
    pub lanes: u32,
    /// What the compiler has said of this very text. Empty if it has not seen it yet.
    pub messages: &'a str,
}

#[derive(Default)]
pub struct Translation {
    /// None if no pass has changed anything.
    pub text: Option<Vec<u8>>,
    pub stops: Vec<Stop>,
    /// The statements of inline PTX that were translated.
    pub ptx: Vec<Location>,
    /// Those statements before and after, for the log.
    pub diff: String,
}

pub fn translate(_preprocessed: &[u8], _options: &Options) -> Translation {
    Translation::default()
}

pub fn may_mend(_messages: &str) -> bool {
    false
}

pub fn only_drops_hints(_messages: &str, _line_of: &dyn Fn(&Location) -> Option<String>) -> bool {
    false
}
