//! Tells when a block waits for global memory to change.
//!
//! On a card, only a load that gets past the first cache can see another's store: one with the glc
//! bit, as a volatile or atomic load has, or one after a fence. That is a poll, and so are a load
//! after a sleep and an atomic that gives the old value. A block waits while its polls of an
//! address give the same value.

/// The addresses that are kept track of: two for each wavefront of the largest block.
const WATCHED: usize = 32;
/// A value that is read again so often is taken to be waited for.
const REPEATS_OF_A_WAIT: u32 = 4;

struct Watch {
    address: u64,
    value: u32,
    repeats: u32,
}

/// What a block's polls have shown in a round.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    /// The most repeats of any poll.
    pub longest_wait: u32,
    pub has_a_wait_ended: bool,
}

#[derive(Default)]
pub struct Polls {
    watches: Vec<Watch>,
    oldest: usize,
    findings: Findings,
    /// Of all polls. Those of a block that looks through many addresses show no repeats.
    pub count: u64,
    /// Whether another access to global memory came after the last poll.
    has_worked: bool,
}

impl Polls {
    pub fn begin_block(&mut self) {
        self.watches.clear();
        self.oldest = 0;
        self.count = 0;
    }

    #[inline]
    pub fn note_work(&mut self) {
        self.has_worked = true;
    }

    /// Returns whether the wavefront spins: it waits, and does nothing else meanwhile.
    pub fn note(&mut self, address: u64, value: u32) -> bool {
        self.count += 1;
        let has_worked = std::mem::take(&mut self.has_worked);
        let Some(watch) = self.watches.iter_mut().find(|it| it.address == address) else {
            self.watch(address, value);
            return false;
        };
        if watch.value == value {
            watch.repeats += 1;
        } else {
            self.findings.has_a_wait_ended |= watch.repeats >= REPEATS_OF_A_WAIT;
            (watch.value, watch.repeats) = (value, 0);
        }
        self.findings.longest_wait = self.findings.longest_wait.max(watch.repeats);
        watch.repeats >= REPEATS_OF_A_WAIT && !has_worked
    }

    fn watch(&mut self, address: u64, value: u32) {
        let watch = Watch {
            address,
            value,
            repeats: 0,
        };
        if self.watches.len() < WATCHED {
            self.watches.push(watch);
        } else {
            self.watches[self.oldest] = watch;
            self.oldest = (self.oldest + 1) % WATCHED;
        }
    }

    pub fn has_repeated_in_round(&self) -> bool {
        self.findings.longest_wait > 0
    }

    pub fn take_findings(&mut self) -> Findings {
        std::mem::take(&mut self.findings)
    }

    /// Counts each wait from its beginning again.
    pub fn restart(&mut self) {
        self.count = 0;
        for watch in &mut self.watches {
            watch.repeats = watch.repeats.min(REPEATS_OF_A_WAIT);
        }
    }
}
