//! Runs a kernel's grid to its end.

mod arguments;
mod context;
mod group;
mod hostcall;
mod interpreter;
mod printf;
mod tally;
mod worker;

pub use context::Context;
pub use hostcall::Hostcalls;

use crate::code::{Kernel, Module};
use crate::memory::{Heap, Origin};
use crate::report::{Kind, Place, Reports};
use crate::settings::Settings;
use crate::wave::{State, Wave};
use arguments::Segment;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;
use tally::Tally;

pub const LDS_BYTES: u64 = 64 << 10;
pub const MOST_THREADS: u64 = 1024;

/// hip/emulator.h has the same values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Outcome {
    Done,
    BadShape,
    TooMuchLds,
    OverLaunchBound,
    Aborted,
    TimedOut,
    Unsupported,
}

pub enum Arguments<'a> {
    /// The address of each.
    Separate(*const *const u8),
    Packed(&'a [u8]),
}

pub struct Launch<'a> {
    pub card: u8,
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    /// Of the whole grid, along each axis.
    pub threads: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_lds: u64,
    pub arguments: Arguments<'a>,
}

pub struct Device {
    pub settings: Settings,
    pub heap: Heap,
    hostcalls: Option<Hostcalls>,
    tally: Option<Tally>,
}

/// All that the threads which run one launch have in common.
pub struct Job<'a> {
    pub heap: &'a Heap,
    pub card: u8,
    module: &'a Module,
    kernel: &'a Kernel,
    threads: [u32; 3],
    block: [u32; 3],
    blocks: [u32; 3],
    lds_bytes: u32,
    segment: &'a Segment,
    settings: &'a Settings,
    reports: &'a Reports,
    hostcalls: Option<&'a Hostcalls>,
    started: Instant,
    next_block: AtomicU64,
    /// Counted only if launches are listed.
    instructions: AtomicU64,
    arrivals_at_grid_barrier: AtomicU64,
    /// Set when the kernel is given up.
    failure: OnceLock<Outcome>,
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes
        .into_iter()
        .map(u64::from)
        .fold(1, u64::saturating_mul)
}

impl Launch<'_> {
    fn refusal(&self, reports: &Reports) -> Option<Outcome> {
        let (threads, module, kernel) = (product(self.block), self.module, self.kernel);
        if !(1..=MOST_THREADS).contains(&threads) || self.threads.contains(&0) {
            return Some(Outcome::BadShape);
        }
        if self.dynamic_lds.saturating_add(kernel.lds_bytes.into()) > LDS_BYTES {
            return Some(Outcome::TooMuchLds);
        }
        (threads > kernel.most_threads.into()).then(|| {
            let detail = format!(
                "a block of {threads} threads, and the kernel was compiled for {}",
                kernel.most_threads
            );
            let address = module.image.start().wrapping_add(kernel.entry);
            reports.add(
                Kind::LaunchBound,
                &detail,
                Some(Place {
                    module,
                    kernel,
                    address,
                    block: None,
                    wave: None,
                    lane: None,
                }),
            );
            Outcome::OverLaunchBound
        })
    }
}

impl Device {
    pub fn new(settings: Settings) -> Self {
        let tally = settings.reports.as_deref().and_then(Tally::open);
        Self {
            heap: Heap::new(settings.is_checked),
            settings,
            hostcalls: None,
            tally,
        }
    }

    /// # Safety
    /// Separate arguments must be as many and as large as the kernel takes.
    pub unsafe fn run(&mut self, launch: &Launch, reports: &Reports) -> Outcome {
        if let Some(refusal) = launch.refusal(reports) {
            return refusal;
        }
        let Launch {
            card,
            module,
            kernel,
            threads,
            block,
            ..
        } = *launch;
        self.tally
            .iter_mut()
            .for_each(|tally| tally.count(&kernel.name));
        if self.settings.lists_launches {
            let _ = std::io::stderr().write_all(b"emulated card: a launch\n");
        }
        if self.hostcalls.is_none()
            && kernel
                .arguments
                .iter()
                .any(|it| it.hidden.as_deref() == Some("hostcall_buffer"))
        {
            self.hostcalls = Some(Hostcalls::new(&mut self.heap));
        }
        let segment = &unsafe {
            Segment::new(
                launch,
                self.hostcalls.as_ref().map_or(0, Hostcalls::address),
            )
        };
        self.heap
            .lend(segment.packet(), segment.size(), Origin::Internal);
        let job = Job {
            heap: &self.heap,
            card,
            module,
            kernel,
            threads,
            block,
            blocks: [0, 1, 2].map(|axis| threads[axis].div_ceil(block[axis])),
            lds_bytes: kernel.lds_bytes + launch.dynamic_lds as u32,
            segment,
            settings: &self.settings,
            reports,
            hostcalls: self.hostcalls.as_ref(),
            started: Instant::now(),
            next_block: AtomicU64::new(0),
            instructions: AtomicU64::new(0),
            arrivals_at_grid_barrier: AtomicU64::new(0),
            failure: OnceLock::new(),
        };
        worker::run(&job);
        if self.settings.lists_launches {
            let count = job.instructions.load(SeqCst);
            let _ = writeln!(
                std::io::stderr(),
                "emulated card: {} ran {count} instructions",
                kernel.name
            );
        }
        let outcome = job.failure.into_inner().unwrap_or(Outcome::Done);
        self.heap.take_back(segment.packet());
        outcome
    }
}

impl Job<'_> {
    /// One wavefront of each block comes here.
    pub fn arrive_at_grid_barrier(&self, wave: &mut Wave) {
        let earlier = self.arrivals_at_grid_barrier.fetch_add(1, SeqCst);
        wave.state = State::AtGridBarrier((earlier / product(self.blocks)) as u32);
    }

    fn grid_barrier_openings(&self) -> u32 {
        (self.arrivals_at_grid_barrier.load(SeqCst) / product(self.blocks)) as u32
    }
}
