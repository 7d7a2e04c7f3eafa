//! Keeps what programs print outside the attempts and checks, which have logs of their own.

use crate::attempts::Observer;
use crate::error::Error;
use crate::progress::Progress;
use crate::system::logs::{Log, Logs};
use std::cell::RefCell;

pub struct SetupLog<'a> {
    pub logs: Logs,
    pub observer: &'a dyn Observer,
    /// Opened by the first line, so a stage that prints nothing leaves nothing.
    log: RefCell<Option<Log>>,
    /// The stage at hand, until it has printed a line.
    silent_stage: RefCell<Option<String>>,
}

impl<'a> SetupLog<'a> {
    pub fn new(name: &str, observer: &'a dyn Observer) -> Self {
        Self {
            logs: Logs::of_build(name),
            observer,
            log: RefCell::default(),
            silent_stage: RefCell::default(),
        }
    }

    /// Points to the log, if the stage that failed has printed anything.
    pub fn named_in(&self, error: Error) -> Error {
        let has_printed = self.silent_stage.borrow().is_none();
        match (&*self.log.borrow(), &error.hint) {
            (Some(log), Some(hint)) if has_printed => {
                let hint = format!("{hint} The whole log is {}", log.path.display());
                error.hint(hint)
            }
            _ => error,
        }
    }
}

impl Progress for SetupLog<'_> {
    fn stage(&self, name: &str) {
        self.silent_stage.replace(Some(name.into()));
        self.observer.stage(name);
    }

    /// A log that cannot be written is no reason to lose an image that is half made.
    fn output(&self, line: &str) {
        self.observer.output(line);
        let mut log = self.log.borrow_mut();
        *log = log.take().or_else(|| self.logs.open("setup").ok());
        if let Some(log) = &mut *log {
            let heading = self
                .silent_stage
                .take()
                .map(|stage| format!("==> {stage}\n"))
                .unwrap_or_default();
            let _ = log.write(&format!("{heading}{line}"));
        }
    }

    fn note(&self, text: &str) {
        self.observer.note(text);
    }
}
