//! All that the host threads which run one launch have in common.

use super::arguments::Segment;
use super::hostcall::Hostcalls;
use crate::machine::{Dispatch, Program};
use crate::settings::Settings;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

pub struct Job<'a> {
    /// The part that instructions see.
    pub dispatch: Dispatch<'a>,
    pub program: &'a Program,
    /// Along each axis: the threads of the grid, those of a block, and the blocks of the grid.
    pub threads: [u32; 3],
    pub block: [u32; 3],
    pub blocks: [u32; 3],
    pub lds_bytes: u32,
    pub segment: &'a Segment,
    pub settings: &'a Settings,
    pub hostcalls: Option<&'a Hostcalls>,
    pub started: Instant,
    pub next_block: AtomicU64,
    /// Counted only if launches are listed.
    pub instructions: AtomicU64,
}
