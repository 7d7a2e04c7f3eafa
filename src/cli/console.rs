//! Results to stdout; progress, logs and errors to stderr.

use crate::attempts::Observer;
use crate::error::{Error, Result};
use crate::model::Attempt;
use crate::progress::Progress;
use crate::system::cleanup::halt_if_interrupted;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::time::Duration;
use tracing_subscriber::{filter::Targets, fmt::format::FmtSpan, prelude::*};

#[derive(Clone)]
pub struct Console {
    /// On a terminal, one line shows the stage and the latest output. Elsewhere each stage gets a
    /// line.
    status: Option<ProgressBar>,
    verbose: bool,
    quiet: bool,
}

impl Console {
    pub fn new(verbose: bool, quiet: bool) -> Self {
        if verbose {
            let ours = Targets::new().with_target("dcuforge", tracing::Level::DEBUG);
            tracing_subscriber::registry()
                .with(
                    tracing_subscriber::fmt::layer()
                        .with_writer(io::stderr)
                        .with_span_events(FmtSpan::CLOSE),
                )
                .with(ours)
                .init();
        }
        let status = (io::stderr().is_terminal() && !verbose && !quiet).then(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix} [{elapsed}] {wide_msg}")
                .expect("valid");
            ProgressBar::hidden().with_style(style)
        });
        Self {
            status,
            verbose,
            quiet,
        }
    }

    pub fn is_verbose(&self) -> bool {
        self.verbose
    }

    /// Takes the status line off the screen until the next stage.
    pub fn clear(&self) {
        if let Some(status) = &self.status {
            status.disable_steady_tick();
            status.finish_and_clear();
        }
    }

    /// A reader that has closed the pipe has all it wants.
    pub fn result(&self, text: &str) -> Result<()> {
        self.clear();
        match writeln!(io::stdout(), "{text}") {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// A result, unless stdout is for the JSON alone, or cannot be written.
    pub fn tell(&self, text: &str, is_beside_json: bool) {
        if is_beside_json || self.result(text).is_err() {
            self.aside(text);
        }
    }

    pub fn json(&self, value: &impl serde::Serialize) -> Result<()> {
        self.result(&serde_json::to_string_pretty(value).map_err(io::Error::from)?)
    }

    pub fn aside(&self, text: &str) {
        let write = || drop(writeln!(io::stderr(), "{text}"));
        self.status
            .as_ref()
            .map_or_else(write, |status| status.suspend(write));
    }

    /// For while a command has the terminal, which it may have put in raw mode.
    pub fn interject(&self, text: &str) {
        let end = if io::stderr().is_terminal() {
            "\r\n"
        } else {
            "\n"
        };
        let _ = io::stderr().write_all(format!("{text}\n").replace('\n', end).as_bytes());
    }

    pub fn error(&self, error: &Error) {
        halt_if_interrupted();
        self.clear();
        self.aside(&format!("error: {}", error.message));
        if let Some(hint) = &error.hint {
            self.aside(&format!("hint: {hint}"));
        }
    }

    pub fn interrupted(&self) {
        self.clear();
        self.aside("interrupted");
    }
}

impl Progress for Console {
    fn stage(&self, name: &str) {
        match &self.status {
            Some(status) => {
                status.set_prefix(name.to_string());
                status.set_message("");
                status.reset();
                status.set_draw_target(ProgressDrawTarget::stderr());
                status.enable_steady_tick(Duration::from_millis(120));
            }
            None if self.quiet => {}
            None => self.aside(&format!("==> {name}")),
        }
    }

    fn output(&self, line: &str) {
        match &self.status {
            Some(status) => status.set_message(
                line.chars()
                    .filter(|it| !it.is_control())
                    .take(300)
                    .collect::<String>(),
            ),
            None if self.verbose => self.aside(line),
            None => {}
        }
    }

    fn note(&self, text: &str) {
        self.aside(&format!("note: {text}"));
    }
}

/// For the time before there is a plan, when nothing is compiled.
impl Observer for Console {
    fn attempt_failed(&self, _: usize, _: &Attempt) {}
}
