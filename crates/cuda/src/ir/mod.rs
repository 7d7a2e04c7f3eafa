//! The IR stage: passes over the device code, as LLVM's text.

use crate::{Location, Stop};

pub struct Options<'a> {
    /// Whether the file that a line table names is the user's.
    pub is_users: &'a dyn Fn(&str) -> bool,
    /// Of a warp.
    pub lanes: u32,
    /// Whether the user has asked for debug information. If not, none reaches the object.
    pub keeps_debug_info: bool,
    /// Whether the user vouches for waits and for barriers in divergent code.
    pub trusts_sync: bool,
}

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    pub stops: Vec<Stop>,
    /// Whether the user's code has an `asm` statement that is not empty.
    pub has_assembly: bool,
    /// Whether the user's code depends on the warp's width.
    pub uses_lanes: bool,
    /// Where it asks for tensor cores.
    pub matrices: Vec<Location>,
    /// Whether `after_optimizer` has work. If not, the text can go straight to an object.
    pub needs_second_look: bool,
}

/// For the front end's output, with line tables.
pub fn before_optimizer(module: &str, _options: &Options) -> Rewritten {
    Rewritten {
        text: module.into(),
        ..Rewritten::default()
    }
}

/// For the optimizer's output, which then goes to the code generator as it is.
pub fn after_optimizer(module: &str, _options: &Options) -> Rewritten {
    Rewritten {
        text: module.into(),
        ..Rewritten::default()
    }
}
