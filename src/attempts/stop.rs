//! Why the loop gives up, in the user's terms.

use super::state::Loop;
use crate::error::Error;
use crate::model::{Attempt, Finding};

pub(super) enum Stop {
    RepairIsOff,
    Limit,
    Unrepairable(Finding),
    NoNewFix(Option<Finding>),
}

impl Stop {
    pub fn finding(&mut self) -> Option<&mut Finding> {
        match self {
            Self::Unrepairable(finding) | Self::NoNewFix(Some(finding)) => Some(finding),
            _ => None,
        }
    }
}

impl Loop<'_> {
    pub(super) fn explain(&self, stop: Stop, attempt: &Attempt) -> Error {
        let log = format!("The whole log is {}", attempt.log);
        let first = attempt.findings.first();
        let (culprit, message, hint) = match &stop {
            Stop::RepairIsOff => {
                let hint = match self.repairs.propose(&attempt.findings).is_empty() {
                    true => log,
                    false => {
                        format!("without --no-repair, dcuforge tries the fix by itself. {log}")
                    }
                };
                (
                    first,
                    "stopped after one attempt, as --no-repair asks".into(),
                    hint,
                )
            }
            Stop::Limit => {
                let limit = self.setting.max_attempts;
                (
                    first,
                    format!("stopped at the limit of attempts ({limit})"),
                    format!("raise --max-attempts. {log}"),
                )
            }
            Stop::Unrepairable(finding) => (
                Some(finding),
                format!("stopped: the source needs a change\n  {}", finding.message),
                log,
            ),
            Stop::NoNewFix(finding) => {
                let about = finding
                    .as_ref()
                    .map(|it| format!(" for {}\n  {}", it.kind, it.message))
                    .unwrap_or_default();
                (
                    finding.as_ref(),
                    format!("stopped: no new fix is known{about}"),
                    log,
                )
            }
        };
        let blame = culprit
            .and_then(|finding| self.setting.rules.kind(&finding.kind))
            .map(|kind| kind.blame);
        Error::new(blame.unwrap_or_default(), message).hint(hint)
    }
}
