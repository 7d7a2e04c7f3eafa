//! How an artifact falls short of what is expected, though its build ended well.

use super::{Check, Verdict};
use serde::Deserialize;

/// Rules store these names.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShortfallKind {
    EmptyWheel,
    /// Or any other file that is no wheel.
    EmptyArchive,
    /// A library has code, and none for one of the targets.
    OtherTarget,
    /// Nothing was compiled: the library came with the source.
    Prebuilt,
    /// setup.py reads a variable that may turn its GPU code on.
    SwitchOff,
    /// setup.py takes an option that may.
    OptionOff,
    /// A library asks for one, and newer systems will not load it.
    ExecutableStack,
    /// A library names a function of torch's as clang 18 and later do, and torch has it under the
    /// older name.
    NewerMangling,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shortfall {
    pub kind: ShortfallKind,
    pub target: String,
    /// For people. Rules know old logs by these words.
    pub message: String,
    /// What a remedy's `${name}` stands for.
    pub values: Vec<(&'static str, String)>,
}

impl Shortfall {
    /// `detail` goes on from "no GPU code for TARGET".
    pub fn new(kind: ShortfallKind, target: &str, detail: &str) -> Self {
        Self {
            kind,
            target: target.into(),
            message: format!("no GPU code for {target} {detail}"),
            values: Vec::new(),
        }
    }

    pub fn of_stack(library: &str) -> Self {
        let message = format!("{library} asks for an executable stack");
        Self {
            kind: ShortfallKind::ExecutableStack,
            target: library.into(),
            message,
            values: Vec::new(),
        }
    }

    pub fn of_mangling(library: &str, symbol: &str) -> Self {
        let message = format!("{library}: undefined symbol: {symbol}");
        Self {
            kind: ShortfallKind::NewerMangling,
            target: symbol.into(),
            message,
            values: Vec::new(),
        }
    }

    /// The rule that it belongs to, and the check that it fails.
    pub fn rule_and_check(&self) -> (&'static str, &'static str) {
        match self.kind {
            ShortfallKind::ExecutableStack => ("executable-stack-refused", "load"),
            ShortfallKind::NewerMangling => ("import-undefined-symbol", "load"),
            _ => ("no-gpu-code", "gpu-code"),
        }
    }

    pub fn check(&self) -> Check {
        Check {
            name: self.rule_and_check().1.into(),
            result: Verdict::Fail,
            detail: self.message.clone(),
        }
    }

    pub fn log_line(&self) -> String {
        format!("error: {}", self.message)
    }
}
