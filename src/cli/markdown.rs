//! Text for forums and docs. What comes from a log stays text, and tells nothing private.

use super::summary;
use crate::model::Finding;
use crate::redaction::redacted;
use crate::rules::Rules;
use crate::system::folders;
use regex::Regex;

const OTHER_HOMES: &str =
    r"(?:/[\w.-]+)*/(?:home\d*|Users)/[^/\s:'\x22]+|\b[A-Za-z]:[\\/]Users[\\/][^\\/\n]+";
const TOKENS: &str =
    r"\b(?:gh[pousr]_|github_pat_|glpat-|hf_|pypi-|sk-|xox[abp]-|AKIA|eyJ)[\w.-]{16,}";
const NAMED_SECRETS: &str = concat!(
    r"(?i)(\bbearer |(?:token|passw(?:or)?d|secret|api[-_]?key|access[-_]?key|signature)\w*",
    r"(?:=|: ))[^\s&'\x22]+"
);

pub fn code_block(text: &str) -> String {
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}text\n{text}\n{fence}")
}

/// Escapes markup, but for the code spans that a rule's author wrote.
pub fn prose(text: &str) -> String {
    let markup = Regex::new(r"[\\*_<\[~$]").expect("valid");
    let parts = text.split('`').enumerate().map(|(at, part)| {
        if at % 2 == 1 {
            part.into()
        } else {
            markup.replace_all(part, r"\$0")
        }
    });
    parts.collect::<Vec<_>>().join("`")
}

fn without_private_parts(text: &str) -> String {
    let home = folders::home()
        .to_string_lossy()
        .trim_end_matches('/')
        .to_string();
    let own_home = if home.is_empty() {
        String::new()
    } else {
        format!(r"{}\b|", regex::escape(&home))
    };
    let homes = own_home + OTHER_HOMES;
    let mut text = redacted(text);
    for (pattern, replacement) in [(&*homes, "~"), (TOKENS, "***"), (NAMED_SECRETS, "$1***")] {
        let pattern = Regex::new(pattern).expect("valid");
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    text
}

pub fn findings(findings: &[Finding], rules: &Rules) -> String {
    let language = rules.language;
    let [cause, cure] = language.pick(["Cause", "Cure"], ["原因", "解决"]);
    let sections = findings.iter().map(|finding| {
        let outer = finding
            .include_chain
            .split_last()
            .map_or(&[][..], |(_, outer)| outer);
        let chain: String = outer
            .iter()
            .map(|file| format!("In file included from {file}\n"))
            .collect();
        format!(
            "### {}\n\n{}\n\n- **{cause}:** {}\n- **{cure}:** {}\n\n",
            summary::title(finding, language),
            code_block(&without_private_parts(&format!(
                "{chain}{}",
                finding.message
            ))),
            prose(&without_private_parts(&finding.cause)),
            prose(&without_private_parts(&finding.fix)),
        )
    });
    format!(
        "{}dcuforge {}",
        sections.collect::<String>(),
        env!("CARGO_PKG_VERSION")
    )
}
