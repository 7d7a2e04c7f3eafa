//! `dcuforge explain`

use super::console::Console;
use super::diagnose::Format;
use super::markdown;
use crate::error::Result;
use crate::rules::{Kind, Language, Rules, unknown_kind};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Args {
    /// A kind that `diagnose` or `build` named [default: all]
    kind: Option<String>,
    #[arg(
        long,
        default_value = "text",
        ignore_case = true,
        help = "How to print it"
    )]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Serialize)]
struct Advice<'a> {
    sample: &'a str,
    cure: String,
}

#[derive(Serialize)]
struct Explanation<'a> {
    kind: &'a str,
    sample: &'a str,
    cause: String,
    check: &'a str,
    cure: &'a str,
    cases: Vec<Advice<'a>>,
    fixes: Vec<String>,
}

impl<'a> Explanation<'a> {
    fn of(kind: &'a Kind) -> Self {
        Self {
            kind: &kind.name,
            sample: kind
                .signatures
                .first()
                .map_or("", |signature| signature.sample.trim()),
            cause: kind.cause_naming(""),
            check: &kind.check,
            cure: &kind.cure,
            cases: kind
                .cases
                .iter()
                .map(|case| Advice {
                    sample: case.sample.trim(),
                    cure: case.in_general(),
                })
                .collect(),
            fixes: kind
                .remedies
                .iter()
                .map(|remedy| remedy.fix.to_string())
                .collect(),
        }
    }

    fn parts(&self, language: Language) -> impl Iterator<Item = (&'static str, String)> {
        let labels = language.pick(
            ["Cause", "Check", "Cure", "dcuforge tries"],
            ["原因", "检查", "解决", "dcuforge 会尝试"],
        );
        let texts = [
            self.cause.clone(),
            self.check.into(),
            self.cure.into(),
            self.fixes.join("; "),
        ];
        labels
            .into_iter()
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
    }

    fn text(&self, language: Language) -> String {
        let parts: String = self
            .parts(language)
            .map(|(label, text)| format!("\n{label}: {text}"))
            .collect();
        let cases: String = self
            .cases
            .iter()
            .map(|case| format!("\n- {}", case.cure))
            .collect();
        let title = if cases.is_empty() {
            ""
        } else {
            language.pick("\nBy case:", "\n分情况：")
        };
        format!(
            "{}\n  {}\n{parts}{title}{cases}",
            self.kind,
            self.sample.replace('\n', "\n  ")
        )
    }

    fn markdown(&self, language: Language) -> String {
        let parts: String = self
            .parts(language)
            .map(|(label, text)| format!("\n- **{label}:** {}", markdown::prose(&text)))
            .collect();
        format!(
            "## {}\n\n{}\n{parts}",
            self.kind,
            markdown::code_block(self.sample)
        )
    }
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let rules = Rules::load(language)?;
    let explanations: Vec<_> = match &args.kind {
        Some(name) => {
            let kind = rules.kind(&name.to_lowercase().replace('_', "-"));
            vec![Explanation::of(
                kind.ok_or_else(|| unknown_kind(&rules.kinds, name))?,
            )]
        }
        None => rules.kinds.iter().map(Explanation::of).collect(),
    };
    let each = |render: &dyn Fn(&Explanation) -> String| {
        explanations.iter().map(render).collect::<Vec<_>>()
    };
    match (
        if args.json { Format::Json } else { args.format },
        &args.kind,
    ) {
        (Format::Json, _) => console.json(&std::collections::BTreeMap::from([(
            "kinds",
            &explanations,
        )])),
        (Format::Text, None) => {
            console.result(&each(&|it| format!("{:29}{}", it.kind, it.cause)).join("\n"))
        }
        (Format::Text, Some(_)) => console.result(&each(&|it| it.text(language)).concat()),
        (Format::Markdown, kind) => {
            let title = language.pick(
                "# Failure kinds\n\n\
                 Generated from `rules/` by `dcuforge explain --format markdown --lang en`.\n\n",
                "# 失败类型\n\n由 `dcuforge explain --format markdown --lang zh` 根据 `rules/` 生成。\n\n",
            );
            console.result(&format!(
                "{}{}",
                if kind.is_none() { title } else { "" },
                each(&|it| it.markdown(language)).join("\n\n")
            ))
        }
    }?;
    Ok(0)
}
