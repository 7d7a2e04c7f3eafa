//! What an instruction can reach besides its wavefront.

use super::dispatch::{Dispatch, Outcome};
use super::lds::Lds;
use super::polls::Polls;
use super::wave::{State, Wave};
use crate::heap::Allocation;
use crate::isa::Instruction;
use crate::report::{Kind, Place};
use std::collections::HashSet;

pub(super) const RECENT_ALLOCATIONS: usize = 32;

/// Executes an instruction. It is chosen once, by the mnemonic.
pub type Handler = fn(&mut Wave, &Instruction, &mut Context);

/// The state of one workgroup, but for its wavefronts.
pub struct BlockState {
    pub id: [u32; 3],
    pub lds: Lds,
    pub polls: Polls,
    pub instructions: u64,
    /// Whether its wavefronts mean to wait for each other at different barriers.
    pub may_meet_at_any_barrier: bool,
    /// The allocation that each of a few instructions accessed last.
    pub(super) recent: [Option<Allocation>; RECENT_ALLOCATIONS],
    /// Spares a fault in a loop the making of its message.
    reported: HashSet<(Kind, u64)>,
}

impl BlockState {
    pub fn new(lds_bytes: u32, is_checked: bool) -> Self {
        Self {
            id: [0; 3],
            lds: Lds::new(lds_bytes, is_checked),
            polls: Polls::default(),
            instructions: 0,
            may_meet_at_any_barrier: false,
            recent: [None; RECENT_ALLOCATIONS],
            reported: HashSet::new(),
        }
    }

    pub fn forget_allocations(&mut self) {
        self.recent.fill(None);
    }
}

pub struct Context<'a> {
    pub dispatch: &'a Dispatch<'a>,
    pub block: &'a mut BlockState,
}

impl Context<'_> {
    /// It counts work, not time, so that a run can be repeated.
    pub fn clock(&mut self) -> u64 {
        const CYCLES_OF_A_READING: u64 = 1000;
        self.block.instructions += CYCLES_OF_A_READING;
        self.block.instructions
    }

    #[cold]
    pub fn report(
        &mut self,
        wave: &Wave,
        lane: Option<usize>,
        kind: Kind,
        detail: impl FnOnce() -> String,
    ) {
        if self.block.reported.insert((kind, wave.at)) {
            let place = Place {
                module: self.dispatch.module,
                kernel: self.dispatch.kernel,
                address: wave.at,
                block: Some(self.block.id),
                wave: Some(wave.number),
                lane,
            };
            self.dispatch.reports.add(kind, &detail(), Some(place));
        }
    }

    /// Aborts the whole kernel.
    #[cold]
    pub fn abort(&mut self, wave: &mut Wave, lane: Option<usize>, kind: Kind, detail: String) {
        let outcome = match kind {
            Kind::Unsupported => Outcome::Unsupported,
            Kind::Timeout => Outcome::TimedOut,
            _ => Outcome::Aborted,
        };
        if self.dispatch.failure.set(outcome).is_ok() {
            self.report(wave, lane, kind, || detail);
        }
        wave.state = State::Ended;
    }

    pub fn lacks(&mut self, wave: &mut Wave, what: String) {
        self.abort(wave, None, Kind::Unsupported, what);
    }
}
