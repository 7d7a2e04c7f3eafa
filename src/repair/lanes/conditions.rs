//! Has the real preprocessor say which branches of an `#if` every HIP compile takes.
//!
//! The scan comes before any compile, so it knows only the macros that every HIP build has. Each
//! other name becomes a division by zero. clang refuses a condition only if it has to evaluate
//! that, so `USE_ROCM || OTHER` holds, and `USE_ROCM && OTHER` has no answer.

use crate::error::Result;
use regex::{Captures, Regex};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Takes lines of C, and returns all that clang's preprocessor prints for them.
pub type Preprocess<'a> = &'a dyn Fn(&[String]) -> Result<String>;

/// By the compiler, by torch, or by the usual setup.py.
const DEFINED_FOR_HIP: [&str; 9] = [
    "USE_ROCM",
    "USE_HIP",
    "WITH_HIP",
    "__AMDGCN__",
    "__HIP__",
    "__HIPCC__",
    "__HIP_DEVICE_COMPILE__",
    "__HIP_PLATFORM_AMD__",
    "__HIP_PLATFORM_HCC__",
];
const UNKNOWN: &str = "(1/0)";
const MAX_LENGTH: usize = 4096;

static OPERAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bdefined\s*\(\s*(\w+)\s*\)|\bdefined\s+(\w+)|\b([A-Za-z_]\w*)").expect("valid")
});

/// An expression of numbers and operators alone.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition(String);

impl Condition {
    /// None for one that has no answer, whatever the preprocessor would say.
    pub fn of(directive: &str, text: &str) -> Option<Self> {
        let (mut has_known, mut has_unknown) = (false, false);
        let expression = OPERAND.replace_all(text, |operand: &Captures| {
            let name = operand.iter().skip(1).flatten().next();
            if name.is_some_and(|name| DEFINED_FOR_HIP.contains(&name.as_str())) {
                has_known = true;
                return "1";
            }
            has_unknown = true;
            UNKNOWN
        });
        let is_plain = |it: char| it.is_ascii_alphanumeric() || " \t()!&|<>=+-/~^?:%".contains(it);
        let can_be_asked = expression.len() < MAX_LENGTH && expression.chars().all(is_plain);
        let negation = if directive.ends_with("ndef") { "!" } else { "" };
        (can_be_asked && (has_known || !has_unknown))
            .then(|| Self(format!("{negation}({expression})")))
    }
}

#[derive(Default)]
pub struct Answers(BTreeSet<(Condition, bool)>);

impl Answers {
    pub fn ask(conditions: BTreeSet<&Condition>, preprocess: Preprocess) -> Result<Self> {
        if conditions.is_empty() {
            return Ok(Self::default());
        }
        let with_both = |condition| [(condition, true), (condition, false)];
        let claims: Vec<_> = conditions.into_iter().flat_map(with_both).collect();
        let mut lines = Vec::new();
        for (number, (Condition(expression), holds)) in claims.iter().enumerate() {
            let negation = if *holds { "" } else { "!" };
            lines.push(format!(
                "#if {negation}({expression})\nproven {number}\n#endif"
            ));
        }
        let output = preprocess(&lines)?;
        let numbers = output
            .lines()
            .filter_map(|it| it.strip_prefix("proven ")?.parse().ok());
        let proven = numbers.filter_map(|number: usize| claims.get(number));
        Ok(Self(
            proven
                .map(|(condition, holds)| ((*condition).clone(), *holds))
                .collect(),
        ))
    }

    fn holds(&self, condition: &Condition) -> Option<bool> {
        let is_proven = |holds: &bool| self.0.contains(&(condition.clone(), *holds));
        [true, false].into_iter().find(is_proven)
    }
}

pub enum Directive {
    If(Option<Condition>),
    /// `#elif`, and `#else` too.
    Else(Option<Condition>),
    End,
}

impl Directive {
    pub fn condition(&self) -> Option<&Condition> {
        match self {
            Self::If(condition) | Self::Else(condition) => condition.as_ref(),
            Self::End => None,
        }
    }
}

struct Branch {
    is_skipped: bool,
    /// This or an earlier branch of its `#if` is the one that HIP takes.
    is_settled: bool,
}

/// Where a line stands among the `#if`s of its file. A branch with no answer counts as taken.
#[derive(Default)]
pub struct Branches(Vec<Branch>);

impl Branches {
    pub fn is_skipped(&self) -> bool {
        self.0.last().is_some_and(|branch| branch.is_skipped)
    }

    pub fn follow(&mut self, directive: &Directive, answers: &Answers) {
        let was_settled = match directive {
            Directive::If(_) => false,
            Directive::Else(_) => self.0.pop().is_some_and(|branch| branch.is_settled),
            Directive::End => {
                self.0.pop();
                return;
            }
        };
        let holds = directive.condition().and_then(|it| answers.holds(it));
        self.0.push(Branch {
            is_skipped: was_settled || holds == Some(false) || self.is_skipped(),
            is_settled: was_settled || holds == Some(true),
        });
    }
}
