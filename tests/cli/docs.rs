//! The manual's links lead somewhere, and its generated page of commands is current.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::support::*;

const INDEX: &str = "docs/README.md";

/// The files that git tracks or would add, relative to the checkout.
fn checkout_files() -> BTreeSet<PathBuf> {
    let listing = std::process::Command::new("git")
        .args(["-C", CHECKOUT, "ls-files", "-z"])
        .args(["--cached", "--others", "--exclude-standard"])
        .output()
        .unwrap();
    assert!(listing.status.success(), "{listing:?}");
    String::from_utf8(listing.stdout)
        .unwrap()
        .split_terminator('\0')
        .map(PathBuf::from)
        .filter(|file| Path::new(CHECKOUT).join(file).is_file())
        .collect()
}

fn read(file: &Path) -> String {
    let bytes = std::fs::read(Path::new(CHECKOUT).join(file)).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "md")
}

#[derive(Default)]
struct Page {
    anchors: BTreeSet<String>,
    /// The destinations of links and images, as written.
    links: Vec<String>,
}

impl Page {
    fn parse(markdown: &str) -> Self {
        // `[text][label]` with no definition is kept as a link, so that it is reported.
        let undefined = |link: BrokenLink| {
            let destination = format!("[{}]", link.reference);
            (link.link_type != LinkType::Shortcut).then(|| (destination.into(), "".into()))
        };
        let options = Options::ENABLE_TABLES;
        let mut page = Self::default();
        let mut heading = String::new();
        for event in Parser::new_with_broken_link_callback(markdown, options, Some(undefined)) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading.push_str(&text),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading),
                _ => {}
            }
        }
        page
    }

    /// GitHub's rule: lower case, no punctuation, hyphens for spaces, and a number on a repeat.
    fn add_anchor(&mut self, heading: &str) {
        let mut slug = heading.to_lowercase().replace(' ', "-");
        slug.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
        let mut anchor = slug.clone();
        let mut repeats = 0;
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }
}

/// Where a link on `page` leads, from the checkout's root. None if it leaves the checkout.
fn resolve(page: &Path, destination: &str) -> Option<PathBuf> {
    let mut target = page.to_path_buf();
    if destination.is_empty() {
        return Some(target);
    }
    target.pop();
    for component in Path::new(destination).components() {
        match component {
            Component::Normal(name) => target.push(name),
            Component::CurDir => {}
            Component::ParentDir if target.pop() => {}
            _ => return None,
        }
    }
    Some(target)
}

struct Checkout {
    files: BTreeSet<PathBuf>,
    pages: BTreeMap<PathBuf, Page>,
}

impl Checkout {
    fn read() -> Self {
        let files = checkout_files();
        let pages = files
            .iter()
            .filter(|file| is_markdown(file))
            .map(|file| (file.clone(), Page::parse(&read(file))))
            .collect();
        Self { files, pages }
    }

    /// The file or folder that a link on `page` leads to, or what is wrong with the link.
    fn follow(&self, page: &Path, link: &str) -> Result<PathBuf, &'static str> {
        let link = percent_encoding::percent_decode_str(link).decode_utf8_lossy();
        let (destination, anchor) = link.split_once('#').unwrap_or((&link, ""));
        let target = resolve(page, destination).ok_or("it leaves the checkout")?;
        if !self.files.iter().any(|file| file.starts_with(&target)) {
            return Err("no such file");
        }
        let has_anchor = |page: &Page| page.anchors.contains(anchor);
        if !anchor.is_empty() && !self.pages.get(&target).is_some_and(has_anchor) {
            return Err("no such heading");
        }
        Ok(target)
    }
}

fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let checkout = Checkout::read();
    let mut problems = Vec::new();
    for (file, page) in &checkout.pages {
        for link in &page.links {
            let is_external = url::Url::parse(link).is_ok();
            if !is_external && let Err(problem) = checkout.follow(file, link) {
                problems.push(format!("{}: {link}: {problem}", file.display()));
            }
        }
    }
    assert_none(&problems);
}

#[test]
fn every_page_that_a_file_names_exists() {
    let checkout = Checkout::read();
    let mention = Regex::new(r"(?-u:\b)docs/[A-Za-z0-9_./-]+\.md(#[a-z0-9_-]+)?").unwrap();
    let mut problems = Vec::new();
    // What a release wrote names that release's pages, and must not be edited.
    let is_current = |file: &&PathBuf| !file.starts_with("tests/released");
    for file in checkout.files.iter().filter(is_current) {
        for found in mention.find_iter(&read(file)) {
            let path = found.as_str();
            if let Err(problem) = checkout.follow(Path::new("README.md"), path) {
                problems.push(format!("{}: {path}: {problem}", file.display()));
            }
        }
    }
    assert_none(&problems);
}

#[test]
fn every_page_is_in_the_index() {
    let checkout = Checkout::read();
    let index = Path::new(INDEX);
    let listed: BTreeSet<PathBuf> = checkout.pages[index]
        .links
        .iter()
        .filter_map(|link| checkout.follow(index, link).ok())
        .collect();
    let mut problems = Vec::new();
    for file in checkout.pages.keys() {
        if file.starts_with("docs") && file != index && !listed.contains(file) {
            problems.push(format!("{INDEX} does not list {}", file.display()));
        }
    }
    assert_none(&problems);
}

#[test]
fn a_broken_link_is_told_from_a_good_one() {
    let page = Page::parse(
        "# `__CUDA_ARCH__`\n## What's new?\n## What's new?\n## 局限\n```\n# code\n```\n\
         | a |\n| - |\n| [cell](b.md) |\n\n![image](c.png) [text][label] `[code](d.md)` [plain]",
    );
    assert_eq!(page.links, ["b.md", "c.png", "[label]"]);

    let file = PathBuf::from("manual/a.md");
    let checkout = Checkout {
        files: BTreeSet::from([file.clone()]),
        pages: BTreeMap::from([(file.clone(), page)]),
    };
    for (link, problem) in [
        ("#__cuda_arch__", None),
        ("a.md#whats-new", None),
        ("../manual/a.md#whats-new-1", None),
        ("#%E5%B1%80%E9%99%90", None),
        ("../manual", None),
        ("#whats-new-2", Some("no such heading")),
        ("#code", Some("no such heading")),
        ("b.md", Some("no such file")),
        ("../../manual/a.md", Some("it leaves the checkout")),
    ] {
        assert_eq!(checkout.follow(&file, link).err(), problem, "{link}");
    }
}

const COMMANDS_INTRODUCTION: &str = "\
# Commands and flags

This page is generated from `dcuforge --help`, by `UPDATE_EXPECT=1 tests/run docs`.
[`config.toml`](settings.md#defaults) gives flags other defaults. The [glossary](glossary.md)
defines the terms.
";

/// The page is also the snapshot of the help.
#[test]
fn the_page_of_commands_is_what_the_help_prints() {
    let mut bench = Bench::bare();
    bench.set("COLUMNS", "100");
    let help = |args: &[&str]| {
        let printed = bench.run(args).expect(0).stdout;
        let lines: Vec<&str> = printed.lines().map(str::trim_end).collect();
        let (args, text) = (args.join(" "), lines.join("\n"));
        format!("\n```text\n$ dcuforge {args}\n{text}\n```\n")
    };
    let commands = interface::commands(&bench);

    let mut page = format!("{COMMANDS_INTRODUCTION}\n");
    for command in &commands {
        page += &format!("- [`{command}`](#{command})\n");
    }
    page += &help(&["--help"]);
    for command in &commands {
        page += &format!("\n## `{command}`\n");
        if command == "build" {
            page += "\n`-h` shows only the flags of a first build. `--help`, below, shows all.\n";
            page += &help(&[command, "-h"]);
        }
        page += &help(&[command, "--help"]);
    }
    expect_test::expect_file!["../../docs/reference/commands.md"].assert_eq(&page);
}
