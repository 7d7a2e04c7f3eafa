//! What an instruction can reach besides its wavefront.

use super::{Job, Outcome};
use crate::memory::{Lds, Recent};
use crate::report::{Kind, Place};
use crate::wave::{State, Wave};
use std::collections::HashSet;

pub struct Context<'a> {
    pub job: &'a Job<'a>,
    pub lds: Lds,
    pub recent: Recent,
    pub(super) block: [u32; 3],
    pub(super) instructions: u64,
    /// Spares a fault in a loop the making of its message.
    reported: HashSet<(Kind, u64)>,
}

impl<'a> Context<'a> {
    pub(super) fn new(job: &'a Job) -> Self {
        let lds = Lds::new(job.lds_bytes, job.heap.is_checked);
        Self {
            job,
            lds,
            recent: Recent::default(),
            block: [0; 3],
            instructions: 0,
            reported: HashSet::new(),
        }
    }

    /// It counts work, not time, so that a run can be repeated.
    pub fn clock(&mut self) -> u64 {
        const CYCLES_OF_A_READING: u64 = 1000;
        self.instructions += CYCLES_OF_A_READING;
        self.instructions
    }

    #[cold]
    pub fn report(
        &mut self,
        wave: &Wave,
        lane: Option<usize>,
        kind: Kind,
        detail: impl FnOnce() -> String,
    ) {
        if self.reported.insert((kind, wave.at)) {
            let Job {
                module,
                kernel,
                reports,
                ..
            } = *self.job;
            let place = Place {
                module,
                kernel,
                address: wave.at,
                block: Some(self.block),
                wave: Some(wave.number),
                lane,
            };
            reports.add(kind, &detail(), Some(place));
        }
    }

    /// Gives the whole kernel up.
    #[cold]
    pub fn abandon(&mut self, wave: &mut Wave, lane: Option<usize>, kind: Kind, detail: String) {
        let outcome = match kind {
            Kind::Unsupported => Outcome::Unsupported,
            Kind::Timeout => Outcome::TimedOut,
            _ => Outcome::Aborted,
        };
        if self.job.failure.set(outcome).is_ok() {
            self.report(wave, lane, kind, || detail);
        }
        wave.state = State::Ended;
    }

    pub fn lacks(&mut self, wave: &mut Wave, what: String) {
        self.abandon(wave, None, Kind::Unsupported, what);
    }
}
