//! The blocks that one thread runs.
//!
//! A worker runs one block to its end, and takes the next. But blocks may wait for later ones,
//! which a card would have begun by then. So a worker whose blocks do not end takes on more, and
//! gives them turns. When they still wait and it can take no more, it has stalled.

use super::job::Job;
use super::request::product;
use super::workgroup::Workgroup;
use crate::machine::wave::LANES;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;

/// As many as 60 compute units hold.
const RESIDENT_WAVES: u64 = 2400;
/// The instructions that each block may take before more blocks are begun.
const WORK_BEFORE_MORE_BLOCKS: u64 = 1 << 21;
/// The instructions between two looks at the clock.
const WORK_BETWEEN_CLOCK_CHECKS: u64 = 1 << 12;
/// How often a poll may give the same value: if all wavefronts wait, and if some are at work.
const REPEATS_WHEN_IDLE: u32 = 1 << 8;
const REPEATS_WHEN_BUSY: u32 = 1 << 12;
/// How many polls a block may make, whatever they give.
const MAX_POLLS: u64 = 1 << 16;

#[derive(Default)]
pub struct Worker {
    groups: Vec<Workgroup>,
    /// The numbers of blocks that are this worker's, and not yet begun.
    taken: Range<u64>,
    work_since_an_end: u64,
    news: News,
}

/// What has happened in a run, that another worker's blocks may have been waiting for.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
pub enum News {
    #[default]
    None,
    WaitEnded,
    BlockBeganOrEnded,
}

impl Worker {
    /// Runs until it has no blocks left, or stalls, or `now_and_then` breaks.
    pub fn run(&mut self, job: &Job, now_and_then: &mut impl FnMut() -> ControlFlow<()>) -> News {
        if self.groups.is_empty() {
            self.begin_blocks(job, 1);
        }
        let mut work_since_clock_check = 0;
        while self.has_blocks() && job.dispatch.failure.get().is_none() {
            let (work, has_waited_long) = self.run_round(job);
            if has_waited_long {
                self.groups.iter_mut().for_each(Workgroup::restart_waits);
            }
            let wants_more = has_waited_long
                || self.work_since_an_end > WORK_BEFORE_MORE_BLOCKS * self.groups.len() as u64;
            let has_more = wants_more && self.begin_blocks(job, self.groups.len());
            let has_stalled = has_waited_long && !has_more;
            work_since_clock_check += work;
            if has_stalled || work_since_clock_check > WORK_BETWEEN_CLOCK_CHECKS {
                work_since_clock_check = 0;
                self.check_timeout(job);
                if now_and_then().is_break() || has_stalled {
                    break;
                }
            }
        }
        std::mem::take(&mut self.news)
    }

    pub fn has_blocks(&self) -> bool {
        !self.groups.is_empty()
    }

    pub fn forget_allocations(&mut self) {
        self.groups
            .iter_mut()
            .for_each(Workgroup::forget_allocations);
    }

    /// In a large grid a worker takes a few blocks at once, so that the threads contend less.
    fn next_block(&mut self, job: &Job) -> Option<u64> {
        if self.taken.is_empty() {
            let all = job.dispatch.block_count;
            let count = if job.hostcalls.is_none() && all > RESIDENT_WAVES {
                8
            } else {
                1
            };
            let first = job.progress.next_block.fetch_add(count, Relaxed);
            self.taken = first..all.min(first + count);
        }
        self.taken.next()
    }

    /// Returns whether it began any.
    fn begin_blocks(&mut self, job: &Job, count: usize) -> bool {
        let before = self.groups.len();
        let most = RESIDENT_WAVES / product(job.shape.block).div_ceil(LANES as u64);
        for _ in before..(before + count).min(most as usize) {
            let Some(number) = self.next_block(job) else {
                break;
            };
            self.groups.push_mut(Workgroup::new(job)).begin(job, number);
            self.news = News::BlockBeganOrEnded;
        }
        self.work_since_an_end = 0;
        self.groups.len() > before
    }

    /// Returns the work done, and whether a block has waited long.
    fn run_round(&mut self, job: &Job) -> (u64, bool) {
        let (mut work, mut longest_wait, mut most_polls) = (0, 0, 0);
        let mut is_idle = true;
        let mut index = 0;
        while index < self.groups.len() {
            let round = self.groups[index].run_round(job);
            work += round.work;
            self.work_since_an_end += round.work;
            is_idle &= round.is_idle;
            if self.groups[index].has_ended() {
                self.work_since_an_end = 0;
                self.news = News::BlockBeganOrEnded;
                is_idle = false;
                let Some(number) = self.next_block(job) else {
                    self.groups.swap_remove(index);
                    continue;
                };
                self.groups[index].begin(job, number);
            } else {
                longest_wait = longest_wait.max(round.findings.longest_wait);
                most_polls = most_polls.max(round.polls);
                if round.findings.has_a_wait_ended {
                    self.news = self.news.max(News::WaitEnded);
                    is_idle = false;
                }
            }
            index += 1;
        }
        let allowed = if is_idle {
            REPEATS_WHEN_IDLE
        } else {
            REPEATS_WHEN_BUSY
        };
        (work, longest_wait > allowed || most_polls > MAX_POLLS)
    }

    fn check_timeout(&mut self, job: &Job) {
        let limit = job
            .settings
            .kernel_timeout
            .filter(|limit| job.started.elapsed() > *limit);
        if let (Some(limit), Some(group)) = (limit, self.groups.first_mut()) {
            group.time_out(job, format!("the kernel was still running after {limit:?}"));
        }
    }
}
