//! The loop, on calls that are played back. `recorded/` holds what the open toolchain's hipcc said
//! of four files.

use super::*;
use crate::compile::Call;
use crate::model::{Fix, ShortfallKind};
use crate::progress::Progress;
use crate::repair::Repairs;
use crate::rules::{Language, Rules};
use crate::system::logs::Logs;
use protocol::Record;
use std::cell::RefCell;
use std::collections::BTreeSet;

const LIMIT: &str = include_str!("recorded/limit.log");
const TYPO: &str = include_str!("recorded/typo.log");
const HEADER: &str = include_str!("recorded/header.log");
const THRUST: &str = include_str!("recorded/thrust.log");
/// A call that passes, and has read one of CUDA's headers.
const READS_FACADE: &str = "/facade/math_constants.h";

/// What a file's compile says under fixes, by their names. Nothing, if it passes.
type File = fn(&[String]) -> &'static str;

fn has(fixes: &[String], name: &str) -> bool {
    fixes.iter().any(|fix| fix == name)
}

const LACKS_LIMIT: File = |fixes| {
    if has(fixes, "shim std-c-headers") {
        ""
    } else {
        LIMIT
    }
};

#[derive(Default)]
struct Playback {
    files: Vec<File>,
    last_calls: RefCell<Vec<Call>>,
    trials: RefCell<usize>,
}

impl Playback {
    fn call(&self, place: usize, fixes: &BTreeSet<Fix>) -> Call {
        let said = self.files[place](&fixes.iter().map(ToString::to_string).collect::<Vec<_>>());
        let (output, headers) = if said == READS_FACADE {
            ("", vec![said])
        } else {
            (said, vec![])
        };
        let record = Record {
            command: vec!["hipcc".into()],
            source: Some(format!("{place}.hip")),
            place_in_pool: place.try_into().ok(),
            headers: headers.into_iter().map(String::from).collect(),
            output: output.into(),
            status: (!output.is_empty()).into(),
            ..Record::default()
        };
        Call::of(record, String::new(), &["/facade".into()])
    }
}

impl Compile for Playback {
    fn provide(&self, _: &BTreeSet<Fix>) -> Result<()> {
        Ok(())
    }

    fn attempt(
        &self,
        fixes: &BTreeSet<Fix>,
        each_line: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<i32> {
        let calls: Vec<_> = (0..self.files.len())
            .map(|place| self.call(place, fixes))
            .collect();
        calls
            .iter()
            .flat_map(|call| call.output.lines())
            .try_for_each(each_line)?;
        let has_failed = calls.iter().any(|call| call.failed);
        self.last_calls.replace(calls);
        Ok(has_failed.into())
    }

    fn flaw_of(&self, _: &Fix) -> Result<Option<String>> {
        Ok(None)
    }

    fn calls(&self) -> Result<Vec<Call>> {
        Ok(self.last_calls.borrow().clone())
    }

    fn trial(&self, call: &Call, fixes: &BTreeSet<Fix>) -> Result<Call> {
        *self.trials.borrow_mut() += 1;
        Ok(self.call(call.place_in_pool.unwrap() as usize, fixes))
    }
}

impl Progress for Playback {
    fn stage(&self, _: &str) {}
    fn output(&self, _: &str) {}
    fn note(&self, _: &str) {}
}

impl Observer for Playback {
    fn attempt_failed(&self, _: usize, _: &Attempt) {}
}

struct Played {
    error: String,
    attempts: Vec<Attempt>,
    trials: usize,
}

impl Played {
    fn fixes(&self) -> &[String] {
        &self.attempts.last().unwrap().fixes
    }

    fn kinds(&self, attempt: usize) -> Vec<&str> {
        self.attempts[attempt]
            .findings
            .iter()
            .map(|finding| finding.kind.as_str())
            .collect()
    }

    fn verdicts(&self) -> Vec<(&str, bool)> {
        self.attempts
            .iter()
            .flat_map(|it| &it.trials)
            .map(|trial| (trial.fix.as_str(), trial.kept))
            .collect()
    }
}

/// `shortfalls` are those of the first attempts that end well.
fn play_with(
    files: &[File],
    repairs: bool,
    max_attempts: u32,
    shortfalls: Vec<Vec<Shortfall>>,
) -> Played {
    let rules = &Rules::load(Language::En).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let playback = &Playback {
        files: files.into(),
        ..Playback::default()
    };
    let logs = &Logs {
        folder: folder.path().into(),
    };
    let setting = Setting {
        compile: playback,
        rules,
        logs,
        observer: playback,
        repairs,
        max_attempts,
    };
    let mut played = Loop::new(
        setting,
        Repairs::new(rules, BTreeSet::new(), Vec::new()),
        None,
    );
    let shortfalls = RefCell::new(shortfalls.into_iter());
    let outcome = played.run(|_| {
        Ok(shortfalls
            .borrow_mut()
            .next()
            .map_or(Audit::Sound(()), Audit::Short))
    });
    let error = outcome.err().map(|error| error.message).unwrap_or_default();
    Played {
        error,
        attempts: played.attempts,
        trials: playback.trials.take(),
    }
}

fn play(files: &[File]) -> Played {
    play_with(files, true, 10, Vec::new())
}

#[test]
fn an_error_behind_another_is_mended_before_the_next_attempt() {
    let played = play(&[|fixes| {
        if has(fixes, "shim cuda-runtime-headers") {
            LACKS_LIMIT(fixes)
        } else {
            HEADER
        }
    }]);
    assert_eq!(
        played.kinds(0),
        ["cuda-header-missing", "std-include-missing"]
    );
    assert_eq!(
        played.fixes(),
        ["shim cuda-runtime-headers", "shim std-c-headers"]
    );
    assert_eq!(
        (played.error.as_str(), played.attempts.len(), played.trials),
        ("", 2, 2)
    );
}

#[test]
fn a_second_file_with_the_same_error_costs_no_trial() {
    let played = play(&[LACKS_LIMIT, LACKS_LIMIT]);
    assert_eq!((played.error.as_str(), played.trials), ("", 1));
}

#[test]
fn a_fix_that_does_not_help_or_breaks_its_condition_is_withdrawn_for_the_next() {
    let unhelped: File = |fixes| {
        if has(fixes, "hide the CUDA facade") {
            ""
        } else {
            THRUST
        }
    };
    let tainted: File = |fixes| match (
        has(fixes, "hide the CUDA facade"),
        has(fixes, "shim rocm-thrust"),
    ) {
        (true, _) => "",
        (_, true) => READS_FACADE,
        _ => THRUST,
    };
    for file in [unhelped, tainted] {
        let played = play(&[file]);
        assert_eq!(
            played.verdicts(),
            [("shim rocm-thrust", false), ("hide the CUDA facade", true)]
        );
        assert_eq!(played.fixes(), ["hide the CUDA facade"]);
    }
}

#[test]
fn it_says_why_it_stops() {
    for (file, repairs, limit, words, trials) in [
        ((|_| TYPO) as File, true, 10, "the source needs a change", 0),
        (
            |_| THRUST,
            true,
            10,
            "no new fix is known for vector-type-redefinition",
            3,
        ),
        (LACKS_LIMIT, false, 10, "--no-repair", 0),
        (LACKS_LIMIT, true, 1, "limit of attempts (1)", 0),
    ] {
        let played = play_with(&[file], repairs, limit, Vec::new());
        assert!(played.error.contains(words), "{}", played.error);
        assert_eq!(
            (played.attempts.len(), played.trials),
            (1, trials),
            "{words}"
        );
    }
}

#[test]
fn a_shortfall_gets_its_remedy_whatever_its_words() {
    let worded = |kind, values| Shortfall {
        message: "没有内核".into(),
        values,
        ..Shortfall::new(kind, "gfx906", "")
    };
    for (shortfall, fix) in [
        (
            worded(ShortfallKind::EmptyWheel, vec![]),
            "set FORCE_CUDA=1",
        ),
        (
            worded(ShortfallKind::OtherTarget, vec![]),
            "compile for the targets asked for",
        ),
        (
            worded(
                ShortfallKind::SwitchOff,
                vec![("switch", "WITH_GPU".into()), ("on", "yes".into())],
            ),
            "set WITH_GPU=yes",
        ),
    ] {
        let played = play_with(&[|_| ""], true, 10, vec![vec![shortfall]]);
        assert_eq!(
            (played.kinds(0)[0], played.fixes()),
            ("no-gpu-code", &[fix.to_string()][..])
        );
    }
}

#[test]
fn a_fix_that_only_an_attempt_can_judge_is_withdrawn_by_it() {
    let empty = || {
        vec![Shortfall::new(
            ShortfallKind::EmptyWheel,
            "gfx906",
            "in the wheel",
        )]
    };
    let played = play_with(&[|_| ""], true, 10, vec![empty(), empty()]);
    assert!(played.error.contains("no new fix"), "{}", played.error);
    assert_eq!(played.verdicts(), [("set FORCE_CUDA=1", false)]);
}
