//! The emulated card: its memory, and the launches on it.

use super::arguments::Segment;
use super::counters::Counters;
use super::hostcall::Hostcalls;
use super::job::Job;
use super::request::{Launch, product};
use super::worker;
use crate::heap::{Heap, Origin};
use crate::machine::{Dispatch, Outcome};
use crate::report::Reports;
use crate::settings::Settings;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

pub struct Device {
    pub settings: Settings,
    pub heap: Heap,
    hostcalls: Option<Hostcalls>,
    counters: Option<Counters>,
}

impl Device {
    pub fn new(settings: Settings) -> Self {
        Self {
            heap: Heap::new(settings.is_checked),
            counters: settings.reports.as_deref().and_then(Counters::open),
            hostcalls: None,
            settings,
        }
    }

    /// # Safety
    /// Separate arguments must be as many and as large as the kernel takes.
    pub unsafe fn run(&mut self, launch: &Launch, reports: &Reports) -> Outcome {
        if let Some(refusal) = launch.refusal(reports) {
            return refusal;
        }
        if let Some(counters) = &mut self.counters {
            counters.count(&launch.kernel.name);
        }
        if self.settings.lists_launches {
            let _ = std::io::stderr().write_all(b"emulated card: a launch\n");
        }
        if self.hostcalls.is_none() && launch.kernel.uses_hostcalls() {
            self.hostcalls = Some(Hostcalls::new(&mut self.heap));
        }
        let hostcall_buffer = self.hostcalls.as_ref().map_or(0, Hostcalls::address);
        let segment = unsafe { Segment::new(launch, hostcall_buffer) };
        self.heap
            .register(segment.packet(), segment.size(), Origin::Internal);
        let outcome = self.run_grid(launch, &segment, reports);
        self.heap.unregister(segment.packet());
        outcome
    }

    fn run_grid(&self, launch: &Launch, segment: &Segment, reports: &Reports) -> Outcome {
        let blocks = launch.blocks();
        let job = Job {
            dispatch: Dispatch {
                heap: &self.heap,
                card: launch.card,
                module: &launch.program.module,
                kernel: launch.kernel,
                reports,
                block_count: product(blocks),
                arrivals_at_grid_barrier: AtomicU64::new(0),
                failure: OnceLock::new(),
            },
            program: launch.program,
            threads: launch.threads,
            block: launch.block,
            blocks,
            lds_bytes: launch.lds_bytes(),
            segment,
            settings: &self.settings,
            hostcalls: self.hostcalls.as_ref(),
            started: Instant::now(),
            next_block: AtomicU64::new(0),
            instructions: AtomicU64::new(0),
        };
        worker::run(&job);
        if self.settings.lists_launches {
            let name = &launch.kernel.name;
            let count = job.instructions.into_inner();
            let _ = writeln!(
                std::io::stderr(),
                "emulated card: {name} ran {count} instructions"
            );
        }
        job.dispatch.failure.into_inner().unwrap_or(Outcome::Done)
    }
}
