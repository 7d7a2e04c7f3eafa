//! All that the host threads which run one launch have in common.

use super::arguments::Segment;
use super::hostcall::Hostcalls;
use super::request::Shape;
use crate::machine::{Dispatch, Program};
use crate::settings::Settings;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

/// The part that outlasts a turn.
#[derive(Default)]
pub struct Progress {
    pub next_block: AtomicU64,
    pub arrivals_at_grid_barrier: AtomicU64,
    /// Counted only if launches are listed.
    pub instructions: AtomicU64,
}

/// It lasts for one turn of the kernel, in which the heap does not change.
pub struct Job<'a> {
    /// The part that instructions see.
    pub dispatch: Dispatch<'a>,
    pub program: &'a Program,
    pub shape: Shape,
    pub segment: &'a Segment,
    pub settings: &'a Settings,
    pub hostcalls: Option<&'a Hostcalls>,
    /// When the first turn began.
    pub started: Instant,
    pub progress: &'a Progress,
}
