//! The results as one HTML file for people, and as JUnit XML for CI.

use super::index::address_of;
use crate::error::Result;
use crate::runner::{Plan, Record};
use crate::system::delivery::{Ledger, Owner, as_file, not_ours};
use minijinja::value::Serde;
use regex::Regex;
use serde::Serialize;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

const TEMPLATES: [(&str, &str); 2] = [
    ("report.html", include_str!("report.html")),
    ("junit.xml", include_str!("junit.xml")),
];
const MARK: &[u8] = b"<!-- written by dcuforge -->";

#[derive(Serialize)]
pub struct Pages {
    pub report: PathBuf,
    pub junit: PathBuf,
}

#[derive(Serialize)]
struct Build<'a> {
    name: &'a str,
    label: &'a str,
    /// Each artifact's path from the page, and that as an address.
    links: Vec<(String, String)>,
    cause: Option<&'a str>,
    #[serde(flatten)]
    record: &'a Record,
}

/// One for each place in a row of the grid.
#[derive(Serialize)]
struct Square {
    /// None where the matrix excludes it.
    build: Option<usize>,
    span: usize,
}

#[derive(Serialize)]
struct Context<'a> {
    version: &'static str,
    time: String,
    toolchains: Vec<&'a str>,
    cards: Vec<String>,
    rows: Vec<(&'a str, Vec<Square>)>,
    builds: Vec<Build<'a>>,
}

fn rows(plan: &Plan) -> Vec<(&str, Vec<Square>)> {
    let mut builds = HashMap::new();
    for (index, cell) in plan.cells.iter().enumerate() {
        builds.insert((cell.recipe, cell.setup, cell.column), index);
    }
    let mut rows = Vec::new();
    for recipe in 0..plan.recipes.len() {
        let square = |setup, column, span| Square {
            build: builds.get(&(recipe, setup, column)).copied(),
            span,
        };
        let columns = plan.columns.len();
        let mut squares = Vec::new();
        for setup in 0..plan.setups.len() {
            if plan.recipes[recipe].ignores_targets {
                squares.push(square(setup, None, columns));
            } else {
                squares.extend((0..columns).map(|column| square(setup, Some(column), 1)));
            }
        }
        rows.push((plan.labels[recipe].as_str(), squares));
    }
    rows
}

/// For a folder with no ledger.
fn owner_by_mark(page: &Path) -> Owner {
    let mut start = Vec::new();
    let is_read = std::fs::File::open(page)
        .and_then(|it| it.take(200).read_to_end(&mut start))
        .is_ok();
    if is_read && memchr::memmem::find(&start, MARK).is_some() {
        Owner::Dcuforge
    } else {
        Owner::User
    }
}

impl Pages {
    pub fn must_be_ours(out: &Path) -> Result<()> {
        let ledger = Ledger::of(out);
        for (name, _) in TEMPLATES {
            let page = out.join(name);
            let owner = || ledger.owner(&page).unwrap_or_else(|| owner_by_mark(&page));
            if page.exists() && owner() == Owner::User {
                return Err(not_ours(&page));
            }
        }
        Ok(())
    }

    pub fn write(plan: &Plan, records: &[Record]) -> Result<Self> {
        let out = &plan.options.out;
        let link = |path: &str| {
            let relative = Path::new(path).strip_prefix(out).unwrap_or(path.as_ref());
            let relative = relative.display().to_string();
            let address = address_of(&relative);
            (relative, address)
        };
        let builds = plan.cells.iter().zip(records).map(|(cell, record)| Build {
            name: &cell.name,
            label: &plan.labels[cell.recipe],
            links: record
                .report
                .artifacts
                .iter()
                .map(|artifact| link(&artifact.path))
                .collect(),
            cause: record.report.cause().map(|finding| finding.kind.as_str()),
            record,
        });
        let label = |targets: &Vec<_>| {
            targets
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let context = Context {
            version: env!("CARGO_PKG_VERSION"),
            time: humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            toolchains: plan
                .setups
                .iter()
                .map(|setup| setup.name.as_str())
                .collect(),
            cards: plan.columns.iter().map(label).collect(),
            rows: rows(plan),
            builds: builds.collect(),
        };
        // Logs hold colours and other control characters, which XML cannot even escape.
        let unprintable =
            Regex::new(r"\x1b\[[0-9;]*[A-Za-z]|[\p{Cc}\x{FFFE}\x{FFFF}--\t\n]").expect("valid");
        let [report, junit] = TEMPLATES.map(|(name, template)| {
            // The name's ending has all values escaped.
            let text =
                minijinja::Environment::new().render_named_str(name, template, Serde(&context));
            let text = text.map_err(std::io::Error::other)?;
            let path = out.join(name);
            let deliver = |new: &Path| Ledger::of(out).deliver(new, &path, || owner_by_mark(&path));
            as_file(unprintable.replace_all(&text, "").as_bytes(), deliver)?.or_error(&path)?;
            Result::Ok(path)
        });
        Ok(Self {
            report: report?,
            junit: junit?,
        })
    }
}
