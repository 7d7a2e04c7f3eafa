//! `dcuforge diagnose`

use super::console::Console;
use super::{markdown, summary};
use crate::diagnose::{decode, diagnose};
use crate::doctor::look_into;
use crate::error::{Error, Result};
use crate::model::{Finding, Situation};
use crate::progress::Progress;
use crate::repair::first_fixes;
use crate::rules::{Language, Rules};
use encoding_rs::Encoding;
use serde::Serialize;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The log; `-` or nothing reads stdin
    log: Option<PathBuf>,
    /// The log's encoding, such as gb18030; a byte-order mark wins over it
    #[arg(long, value_name = "NAME", default_value = "utf-8", value_parser = encoding)]
    encoding: &'static Encoding,
    /// Also look at this Python's packages and libraries, importing none; stdin is then read only
    /// for `-`
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// `markdown` is for a forum, with home folders and tokens hidden
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
}

fn encoding(name: &str) -> std::result::Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("try gb18030, big5, shift_jis, utf-16le or latin1")
}

fn open(log: Option<&Path>) -> Result<(Box<dyn Read>, String)> {
    match log {
        Some(path) if path != "-" => match fs_err::File::open(path) {
            Ok(file) => Ok((Box::new(file), path.display().to_string())),
            Err(error) => Err(Error::usage(error.to_string()).hint("check the path.")),
        },
        None if io::stdin().is_terminal() => Err(Error::usage("no log was given")
            .hint("name a file, pipe a build in, or give `-` and paste.")),
        _ => Ok((Box::new(io::stdin()), "the input".into())),
    }
}

#[derive(Serialize)]
struct Answer<'a> {
    findings: &'a [Finding],
    #[serde(skip_serializing_if = "Option::is_none")]
    situation: Option<&'a Situation>,
}

fn read(args: &Args, rules: &Rules, console: &Console) -> Result<Vec<Finding>> {
    let language = rules.language;
    let (log, label) = open(args.log.as_deref())?;
    let mut text = decode(log, args.encoding, &label)?;
    let findings = diagnose(rules, &mut text)?;
    if text.has_replacements {
        let name = args.encoding.name();
        console.note(&language.pick(
            format!(
                "some bytes are not {name}, and were replaced. For a log in another encoding, add \
                 --encoding gb18030, say."),
            format!("部分字节不是 {name}，已被替换。若日志是其他编码，请加上 --encoding gb18030 之类的参数。"),
        ));
    }
    Ok(findings)
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let rules = Rules::load(language)?;
    let has_log = args.log.is_some() || args.python.is_none();
    let mut findings = if has_log {
        read(args, &rules, console)?
    } else {
        Vec::new()
    };
    let environment = args
        .python
        .as_ref()
        .map(|python| look_into(python, &rules, &mut findings))
        .transpose()?;
    for text in findings
        .iter_mut()
        .flat_map(|it| [&mut it.message, &mut it.cause, &mut it.fix])
    {
        *text = crate::redaction::redacted(text);
    }
    let situation = findings
        .first()
        .map(|finding| &finding.situation)
        .or(environment.as_ref());
    match if args.json { Format::Json } else { args.format } {
        Format::Json => console.json(&Answer {
            findings: &findings,
            situation,
        }),
        _ if findings.is_empty() => {
            let none = match has_log {
                true => language.pick("No failure shows in this log.", "日志中没有发现失败。"),
                false => language.pick(
                    "No failure shows in this environment.",
                    "此环境中没有发现问题。",
                ),
            };
            let seen = situation.and_then(|it| summary::situation(it, language));
            console.result(
                &[none.to_string()]
                    .into_iter()
                    .chain(seen)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        }
        Format::Markdown => console.result(&markdown::findings(&findings, &rules)),
        Format::Text => console.result(
            &findings
                .iter()
                .map(|it| described(it, &rules))
                .collect::<Vec<_>>()
                .join("\n\n"),
        ),
    }?;
    Ok(0)
}

fn described(finding: &Finding, rules: &Rules) -> String {
    let language = rules.language;
    let line = finding.line;
    let mut lines = vec![format!(
        "{}: {}",
        match line {
            0 => language.pick("in the environment", "环境中").into(),
            _ => language.pick(format!("line {line}"), format!("第 {line} 行")),
        },
        summary::title(finding, language)
    )];
    lines.extend(summary::explanation(finding, language));
    lines.extend(summary::situation(&finding.situation, language));
    lines.push(format!(
        "  {}: {}",
        language.pick("fix", "解决"),
        finding.fix
    ));
    let fixes = first_fixes(rules, finding);
    if !fixes.is_empty() {
        lines.push(format!(
            "  {}: {}",
            language.pick("`dcuforge build` would try", "`dcuforge build` 会尝试"),
            fixes.join(", ")
        ));
    }
    lines.push(format!(
        "  {}: dcuforge explain {}",
        language.pick("more", "详情"),
        finding.kind
    ));
    lines.join("\n")
}
