//! Log bytes in, findings out. Time is linear in the log, and memory is bounded.

mod advice;
mod clean;
mod decode;
mod fold;
mod lines;
mod parse;
mod tally;
#[cfg(test)]
mod tests;

pub use advice::advise;
pub use decode::decode;

use crate::model::{Finding, Shortfall};
use crate::rules::Rules;
use std::io::{self, Read};

/// Root cause first; empty for a log with no failure.
pub fn diagnose(rules: &Rules, log: impl Read) -> io::Result<Vec<Finding>> {
    diagnose_audited(rules, log, &[])
}

/// For a log that holds dcuforge's own shortfalls, each at the line given. They count whatever
/// their words are.
pub fn diagnose_audited(
    rules: &Rules,
    log: impl Read,
    shortfalls: &[(u64, Shortfall)],
) -> io::Result<Vec<Finding>> {
    let mut fold = fold::Fold::new(rules);
    let mut parser = parse::Parser::default();
    let mut reader = advice::FactReader::default();
    lines::for_each(log, |number, line| {
        let line = clean::clean(line);
        reader.read(rules, number, &clean::normalized(&line));
        parser.feed(number, &line, &mut |record| fold.add(record));
    })?;
    parser.finish(&mut |record| fold.add(record));
    for (line, shortfall) in shortfalls {
        let mut parser = parse::Parser::default();
        let add = &mut |record| fold.add_shortfall(&record, shortfall);
        parser.feed(*line, &clean::clean(&shortfall.log_line()), add);
        parser.finish(add);
    }
    let situation = reader.finish();
    let mut findings = fold.finish();
    for finding in &mut findings {
        advise(rules, finding, &situation);
    }
    Ok(findings)
}

pub fn diagnose_text(rules: &Rules, text: &str) -> Vec<Finding> {
    diagnose(rules, text.as_bytes()).expect("reading from memory does not fail")
}
