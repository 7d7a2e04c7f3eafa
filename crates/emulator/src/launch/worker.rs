//! Shares a grid's blocks out among threads.
//!
//! A thread runs one block to its end, and takes the next. But blocks may wait for later ones,
//! which a card would have begun by then. So a thread whose blocks do not end takes on more, and
//! gives them turns.

use super::job::Job;
use super::request::product;
use super::workgroup::Workgroup;
use crate::machine::wave::LANES;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// For a shorter kernel, a thread costs more than it gives.
const MIN_TIME_FOR_THREADS: Duration = Duration::from_micros(150);
/// As many as 60 compute units hold.
pub const RESIDENT_WAVES: u64 = 2400;
/// The instructions that each block may take before more blocks are begun.
const WORK_BEFORE_MORE_BLOCKS: u64 = 1 << 21;
/// The instructions between two looks at the clock.
const WORK_BETWEEN_CLOCK_CHECKS: u64 = 1 << 12;

struct Worker<'a> {
    job: &'a Job<'a>,
    groups: Vec<Workgroup<'a>>,
    /// The numbers of blocks that are this thread's, and not yet begun.
    taken: Range<u64>,
    work_since_an_end: u64,
}

pub fn run(job: &Job) {
    std::thread::scope(|scope| {
        let mut helpers = job.settings.threads - 1;
        Worker::new(job).run(|| {
            let left = job
                .dispatch
                .block_count
                .saturating_sub(job.next_block.load(Relaxed));
            if helpers > 0 && job.started.elapsed() > MIN_TIME_FOR_THREADS {
                for _ in 0..left.min(std::mem::take(&mut helpers) as u64) {
                    // If the system has no thread to spare, the others do the work.
                    let _ = std::thread::Builder::new()
                        .spawn_scoped(scope, || Worker::new(job).run(|| {}));
                }
            }
        });
    });
}

impl<'a> Worker<'a> {
    fn new(job: &'a Job) -> Self {
        Self {
            job,
            groups: Vec::new(),
            taken: 0..0,
            work_since_an_end: 0,
        }
    }

    /// In a large grid a thread takes a few blocks at once, so that the threads contend less.
    fn next_block(&mut self) -> Option<u64> {
        if self.taken.is_empty() {
            let all = self.job.dispatch.block_count;
            let count = if self.job.hostcalls.is_none() && all > RESIDENT_WAVES {
                8
            } else {
                1
            };
            let first = self.job.next_block.fetch_add(count, Relaxed);
            self.taken = first..all.min(first + count);
        }
        self.taken.next()
    }

    fn begin_blocks(&mut self, count: usize) {
        let most = RESIDENT_WAVES / product(self.job.block).div_ceil(LANES as u64);
        for _ in self.groups.len()..(self.groups.len() + count).min(most as usize) {
            let Some(number) = self.next_block() else {
                break;
            };
            self.groups.push_mut(Workgroup::new(self.job)).begin(number);
        }
        self.work_since_an_end = 0;
    }

    fn run(mut self, mut now_and_then: impl FnMut()) {
        self.begin_blocks(1);
        let mut work_since_clock_check = 0;
        while !self.groups.is_empty() && self.job.dispatch.failure.get().is_none() {
            work_since_clock_check += self.run_round();
            if self.work_since_an_end > WORK_BEFORE_MORE_BLOCKS * self.groups.len() as u64 {
                self.begin_blocks(self.groups.len());
            }
            if work_since_clock_check > WORK_BETWEEN_CLOCK_CHECKS {
                work_since_clock_check = 0;
                now_and_then();
                self.check_timeout();
            }
        }
    }

    fn run_round(&mut self) -> u64 {
        let mut work = 0;
        let mut index = 0;
        let mut are_all_waiting = true;
        while index < self.groups.len() {
            let done = self.groups[index].run_round();
            work += done;
            self.work_since_an_end += done;
            are_all_waiting &= self.groups[index].is_waiting_for_others();
            if self.groups[index].has_ended() {
                self.work_since_an_end = 0;
                let Some(number) = self.next_block() else {
                    self.groups.swap_remove(index);
                    continue;
                };
                self.groups[index].begin(number);
            }
            index += 1;
        }
        if are_all_waiting {
            std::thread::yield_now();
        }
        work
    }

    fn check_timeout(&mut self) {
        let limit = self
            .job
            .settings
            .kernel_timeout
            .filter(|limit| self.job.started.elapsed() > *limit);
        if let (Some(limit), Some(group)) = (limit, self.groups.first_mut()) {
            group.time_out(format!("the kernel was still running after {limit:?}"));
        }
    }
}
