//! What the end of a job means for its cell.

use super::job_file::{Place, Step};
use super::slurm::Element;
use crate::error::Error;
use crate::runner::{Record, lines_before};

pub enum Ending {
    /// The step left its record.
    Recorded(Box<Record>),
    /// Through no fault of its own, so it is worth another run.
    Lost,
    Failed(Error),
    /// A shared folder may show the record only after a while. The error is for when it never does.
    Silent(Error),
}

/// `element` is None once Slurm has forgotten the job; then its log tells.
pub fn ending(place: &Place, element: Option<&Element>, record: Option<Record>) -> Ending {
    let record = record.filter(|it| place.step != Step::CardTest || !it.awaits_card);
    let log = place.file("log");
    let last_lines = lines_before(&log, usize::MAX);
    let said = |words: &[&str]| words.iter().any(|word| last_lines.contains(word));
    let state = match element.map(|it| it.state.as_str()) {
        None | Some("FAILED") if said(&["DUE TO TIME LIMIT"]) => "TIMEOUT",
        None | Some("FAILED" | "CANCELLED")
            if said(&["oom-kill event", "oom_kill event", "job memory limit"]) =>
        {
            "OUT_OF_MEMORY"
        }
        state => state.unwrap_or(""),
    };
    let job = element.map_or_else(|| "the job".into(), |it| format!("the job {}", it.id()));
    let failed = |what: &str, hint: &str| {
        Error::failed(format!("{job} {what}")).hint(format!("{hint} Its log is {}", log.display()))
    };
    match (record, state) {
        (Some(record), _) if !record.has_failed() => Ending::Recorded(record.into()),
        (_, "TIMEOUT" | "DEADLINE") => Ending::Failed(failed(
            "ran out of time",
            "raise --time; the files that compiled are kept.",
        )),
        (_, "OUT_OF_MEMORY") => Ending::Failed(failed(
            "ran out of memory",
            "raise --memory: a compile takes up to 2G.",
        )),
        (_, "CANCELLED") => Ending::Failed(failed(
            "was cancelled",
            "run the same command again to build it.",
        )),
        (_, "NODE_FAIL" | "PREEMPTED" | "BOOT_FAIL" | "REVOKED") => Ending::Lost,
        (Some(record), _) if record.was_blocked => Ending::Lost,
        (Some(record), _) => Ending::Recorded(record.into()),
        (None, "") => Ending::Lost,
        (None, _) => Ending::Silent(failed(
            format!("ended with no result\n{last_lines}").trim_end(),
            "--out must be a folder that the nodes share, and dcuforge must run on them.",
        )),
    }
}
