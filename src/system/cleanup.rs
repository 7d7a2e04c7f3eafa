//! Undoes containers, processes and temporary files: at the end of a scope, or on a signal.

use super::ASYNC;
use crate::error::Result;
use protocol::FORWARDED_SIGNALS;
use rustix::process::Signal;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

const EXIT_INTERRUPTED: i32 = 130;
/// The others that end a process, but for those of a crash. A batch system sends some of them as a
/// limit draws near.
const ENDING: [Signal; 10] = [
    Signal::XCPU,
    Signal::XFSZ,
    Signal::ALARM,
    Signal::VTALARM,
    Signal::PROF,
    Signal::IO,
    Signal::POWER,
    Signal::ABORT,
    Signal::TRAP,
    Signal::SYS,
];
const REAL_TIME: std::ops::RangeInclusive<i32> = 34..=64;

type Undo = Box<dyn FnOnce() + Send>;

/// The signal handler takes this lock for good, so nothing is made after it has begun.
static PENDING: Mutex<BTreeMap<u64, Undo>> = Mutex::new(BTreeMap::new());
/// Held while a guard undoes its own, which may take long and must hold up no other thread but the
/// handler's.
static UNDOING: RwLock<()> = RwLock::new(());
static NEXT_ID: AtomicU64 = AtomicU64::new(0);
static IS_CTRL_C: AtomicBool = AtomicBool::new(false);
static IS_FORWARDING: AtomicBool = AtomicBool::new(false);

fn pending() -> MutexGuard<'static, BTreeMap<u64, Undo>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Guard(u64);

/// Makes something and registers its undoing, with no signal in between. `make` must be quick.
pub fn guarded<T, U: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> Result<(T, U)>,
) -> Result<(T, Guard)> {
    let mut pending = pending();
    let (made, undo) = make()?;
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    pending.insert(id, Box::new(undo));
    Ok((made, Guard(id)))
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut pending = pending();
        if let Some(undo) = pending.remove(&self.0) {
            let _undoing = UNDOING.read();
            drop(pending);
            undo();
        }
    }
}

/// Drops its undoing unused.
pub struct Armed(u64);

/// For what should outlive an error, a lost login and SIGTERM, but not the user's change of mind.
pub fn on_ctrl_c(undo: impl FnOnce() + Send + 'static) -> Armed {
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    let undo_on_ctrl_c = || {
        if IS_CTRL_C.load(Ordering::SeqCst) {
            undo();
        }
    };
    pending().insert(id, Box::new(undo_on_ctrl_c));
    Armed(id)
}

impl Drop for Armed {
    fn drop(&mut self) {
        pending().remove(&self.0);
    }
}

/// The undoing begins before `work` or after it. `work` must not register any.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _pending = pending();
    work()
}

/// Never returns once a signal has come: what the cleanup broke is not a failure to report.
pub fn halt_if_interrupted() {
    drop(pending());
}

/// Leaves out the signals that the process was started to ignore: under nohup, a lost login must
/// end nothing. But a script's `&` ignores SIGINT, and the script may still send it.
fn not_ignored(signals: impl IntoIterator<Item = i32>) -> impl Iterator<Item = i32> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask
        .and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok())
        .unwrap_or(0);
    let is_ignored = move |number: i32| mask & (1 << (number - 1)) != 0;
    signals
        .into_iter()
        .filter(move |it| is_interrupt(*it) || !is_ignored(*it))
}

fn is_interrupt(number: i32) -> bool {
    [Signal::INT, Signal::TERM]
        .map(Signal::as_raw)
        .contains(&number)
}

/// On a signal that would end the process, undoes everything, newest first, and exits. Later
/// signals change nothing.
pub fn handle_signals(last_words: impl FnOnce() + Send + 'static) -> Result<()> {
    let _runtime = ASYNC.enter();
    let (sender, ending) = std::sync::mpsc::channel();
    let named = FORWARDED_SIGNALS
        .into_iter()
        .chain(ENDING)
        .map(Signal::as_raw);
    for number in not_ignored(named.chain(REAL_TIME)) {
        let mut arrivals = match signal(SignalKind::from_raw(number)) {
            // The C library or an emulator may keep one for itself.
            Err(_) if REAL_TIME.contains(&number) => continue,
            arrivals => arrivals?,
        };
        let sender = sender.clone();
        let is_forwarded = FORWARDED_SIGNALS.map(Signal::as_raw).contains(&number);
        ASYNC.spawn(async move {
            while arrivals.recv().await.is_some() {
                if !(is_forwarded && IS_FORWARDING.load(Ordering::SeqCst)) {
                    let _ = sender.send(number);
                }
            }
        });
    }
    std::thread::spawn(move || {
        let Ok(number) = ending.recv() else { return };
        IS_CTRL_C.store(number == Signal::INT.as_raw(), Ordering::SeqCst);
        let mut pending = pending();
        let _undone = UNDOING.write();
        while let Some((_, undo)) = pending.pop_last() {
            undo();
        }
        last_words();
        std::process::exit(if is_interrupt(number) {
            EXIT_INTERRUPTED
        } else {
            128 + number
        });
    });
    Ok(())
}

/// While this lives, signals are for a user's command, and do not end dcuforge.
pub struct Forwarding(#[expect(dead_code, reason = "it ends its tasks when dropped")] JoinSet<()>);

impl Forwarding {
    /// `send` is given each signal's number.
    pub fn to(send: impl Fn(i32) + Clone + Send + 'static) -> Result<Self> {
        let _runtime = ASYNC.enter();
        let mut tasks = JoinSet::new();
        for number in not_ignored(FORWARDED_SIGNALS.map(Signal::as_raw)) {
            let mut arrivals = signal(SignalKind::from_raw(number))?;
            let send = send.clone();
            tasks.spawn(async move {
                while arrivals.recv().await.is_some() {
                    send(number);
                }
            });
        }
        IS_FORWARDING.store(true, Ordering::SeqCst);
        Ok(Self(tasks))
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        IS_FORWARDING.store(false, Ordering::SeqCst);
    }
}
