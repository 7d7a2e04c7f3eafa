//! A kernel's turn on the card: threads run its workers until all have ended, or all wait.
//!
//! A worker that has stalled may be waiting for another one. So it is tried again, until each has
//! stalled with no news from any. Then only the host or another kernel can help.

use super::job::Job;
use super::worker::{News, Worker};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// For a shorter turn, a thread costs more than it gives.
const MIN_TIME_FOR_THREADS: Duration = Duration::from_micros(150);

struct Pool {
    /// The workers that no thread runs, each with the count of news at which it last found none.
    ready: VecDeque<(Worker, Option<u64>)>,
    /// Those that threads run too.
    unfinished: usize,
    news_count: u64,
    /// The workers that have found no news since the last.
    quiet: usize,
    last_block_news: Instant,
}

struct Turn<'a> {
    job: &'a Job<'a>,
    pool: Mutex<Pool>,
    patience: Duration,
    is_over: AtomicBool,
}

/// Returns the workers that have not ended. Blocks may keep each other busy for ever while one
/// waits for the host, so a stall also ends the turn if no block has ended within `patience`.
pub fn run(job: &Job, workers: Vec<Worker>, patience: Duration) -> Vec<Worker> {
    let began = Instant::now();
    let mut may_spawn = workers.len() > 1;
    let turn = Turn {
        job,
        pool: Mutex::new(Pool {
            unfinished: workers.len(),
            ready: workers.into_iter().map(|worker| (worker, None)).collect(),
            news_count: 0,
            quiet: 0,
            last_block_news: began,
        }),
        patience,
        is_over: AtomicBool::new(false),
    };
    std::thread::scope(|scope| {
        turn.work(|| {
            if may_spawn && began.elapsed() > MIN_TIME_FOR_THREADS {
                may_spawn = false;
                for _ in 0..turn.threads_wanted() {
                    // If the system has no thread to spare, the others do the work.
                    let _ = std::thread::Builder::new().spawn_scoped(scope, || turn.work(|| {}));
                }
            }
        });
    });
    let pool = turn.pool.into_inner().expect("a panic aborts");
    pool.ready.into_iter().map(|(worker, _)| worker).collect()
}

impl Turn<'_> {
    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().expect("a panic aborts")
    }

    fn threads_wanted(&self) -> usize {
        let begun = self.job.progress.next_block.load(Relaxed);
        let blocks_left = self.job.dispatch.block_count.saturating_sub(begun);
        let ready = &self.pool().ready;
        let with_blocks = ready.iter().filter(|it| it.0.has_blocks()).count();
        ready
            .len()
            .min(with_blocks.saturating_add(blocks_left as usize))
    }

    fn work(&self, mut now_and_then: impl FnMut()) {
        let mut goes_on = || {
            now_and_then();
            match self.is_over.load(Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        while !self.is_over.load(Relaxed) && self.job.dispatch.failure.get().is_none() {
            let mut pool = self.pool();
            let Some((mut worker, quiet_at)) = pool.ready.pop_front() else {
                return;
            };
            let news_before = pool.news_count;
            drop(pool);
            let news = worker.run(self.job, &mut goes_on);
            let mut pool = self.pool();
            pool.note(news);
            if !worker.has_blocks() {
                pool.unfinished -= 1;
                continue;
            }
            let is_quiet = pool.news_count == news_before;
            pool.quiet += usize::from(is_quiet && quiet_at != Some(news_before));
            pool.ready
                .push_back((worker, is_quiet.then_some(news_before)));
            let waits_for_a_thread = pool.ready.len() == 1 && pool.unfinished > 1;
            if pool.quiet >= pool.unfinished || pool.last_block_news.elapsed() > self.patience {
                self.is_over.store(true, Relaxed);
            } else if waits_for_a_thread {
                drop(pool);
                std::thread::yield_now();
            }
        }
    }
}

impl Pool {
    fn note(&mut self, news: News) {
        if news != News::None {
            self.news_count += 1;
            self.quiet = 0;
        }
        if news == News::BlockBeganOrEnded {
            self.last_block_news = Instant::now();
        }
    }
}
