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
    let at: HashMap<_, _> = plan
        .cells
        .iter()
        .enumerate()
        .map(|(index, it)| ((it.recipe, it.setup, it.column), index))
        .collect();
    let row = |recipe: usize| {
        let square = |setup, column, span| Square {
            build: at.get(&(recipe, setup, column)).copied(),
            span,
        };
        let of_setup = |setup| match plan.recipes[recipe].ignores_targets {
            true => vec![square(setup, None, plan.columns.len())],
            false => (0..plan.columns.len())
                .map(|column| square(setup, Some(column), 1))
                .collect(),
        };
        (
            plan.labels[recipe].as_str(),
            (0..plan.setups.len()).flat_map(of_setup).collect(),
        )
    };
    (0..plan.recipes.len()).map(row).collect()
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
        let is_users = |page: &Path| {
            Ledger::of(out)
                .owner(page)
                .unwrap_or_else(|| owner_by_mark(page))
                == Owner::User
        };
        let mut pages = TEMPLATES.iter().map(|(name, _)| out.join(name));
        pages
            .find(|page| page.exists() && is_users(page))
            .map_or(Ok(()), |page| Err(not_ours(&page)))
    }

    pub fn write(plan: &Plan, records: &[Record]) -> Result<Self> {
        let out = &plan.options.out;
        let link = |path: &str| {
            let inside = Path::new(path)
                .strip_prefix(out)
                .unwrap_or(path.as_ref())
                .display()
                .to_string();
            (inside.clone(), address_of(&inside))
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
            let (text, path) = (text.map_err(std::io::Error::other)?, out.join(name));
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
