//! The git of a build, which has no repository. It knows the version, from the plan's histories.

use crate::os_text::os;
use crate::{paths, work};
use anyhow::{Context, Result};
use protocol::{Histories, History};
use regex::{Captures, Regex};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

const SHORT_COMMIT: usize = 7;
const OPTIONS_WITH_VALUE: [&str; 4] = ["-C", "-c", "--git-dir", "--work-tree"];

/// None for what it cannot answer.
pub fn answer(args: &[String], histories: &Histories) -> Result<Option<String>> {
    let mut args = &args.iter().map(String::as_str).collect::<Vec<_>>()[..];
    while let [option, rest @ ..] = args
        && option.starts_with('-')
        && *option != "--version"
    {
        args = match rest {
            [value, rest @ ..] if OPTIONS_WITH_VALUE.contains(option) => {
                if *option == "-C" {
                    std::env::set_current_dir(os(value))
                        .with_context(|| format!("git cannot change to {value}"))?;
                }
                rest
            }
            _ => rest,
        };
    }
    match args {
        ["--version" | "version" | "help", ..] => return Ok(Some("git version 2.39.0".into())),
        // The submodules are there already.
        ["submodule", ..] => return Ok(Some(String::new())),
        _ => {}
    }
    let tree = PathBuf::from(paths::real(&work::tree()));
    match Repository::around(&std::env::current_dir()?, &tree, histories) {
        Some(repository) => repository.answer(args),
        None => Ok(None),
    }
}

/// The value after `=` of the first of these options. It is empty for a bare one.
fn option<'a>(args: &[&'a str], names: &[&str]) -> Option<&'a str> {
    args.iter().find_map(|arg| {
        let (name, value) = arg.split_once('=').unwrap_or((arg, ""));
        names.contains(&name).then_some(value)
    })
}

fn commit_length(value: &str) -> Result<usize> {
    if value.is_empty() {
        return Ok(SHORT_COMMIT);
    }
    let length = value.parse();
    length.with_context(|| format!("git takes a number for a commit's length, not `{value}`"))
}

struct Repository<'a> {
    root: PathBuf,
    /// The current folder, from the root.
    prefix: PathBuf,
    history: &'a History,
}

impl<'a> Repository<'a> {
    /// The innermost one that has the folder.
    fn around(folder: &Path, tree: &Path, histories: &'a Histories) -> Option<Self> {
        folder.ancestors().find_map(|root| {
            let (_, history) = histories.iter().find(|(name, _)| tree.join(name) == root)?;
            Some(Self {
                root: root.into(),
                prefix: folder.strip_prefix(root).ok()?.into(),
                history,
            })
        })
    }

    fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        let history = self.history;
        let answer = match args.first().copied().unwrap_or_default() {
            "describe" => return self.describe(args),
            "rev-parse" => self.rev_parse(args)?,
            "log" | "show" => self.log(args)?,
            "rev-list" if args.contains(&"--count") => history.commits.clone(),
            "rev-list" => vec![&*history.commit; history.commits.parse()?].join("\n"),
            "status" | "diff" if history.is_dirty => " M setup.py".into(),
            "status" | "diff" => String::new(),
            "branch" if args.contains(&"--show-current") => String::new(),
            "branch" => "* (no branch)".into(),
            _ => return Ok(None),
        };
        Ok(Some(answer))
    }

    fn short_commit(&self, length: usize) -> String {
        self.history.commit.chars().take(length).collect()
    }

    fn describe(&self, args: &[&str]) -> Result<Option<String>> {
        let length = commit_length(option(args, &["--abbrev"]).unwrap_or_default())?;
        let short = self.short_commit(length);
        let suffix = match option(args, &["--dirty"]) {
            Some("") if self.history.is_dirty => "-dirty",
            Some(mark) if self.history.is_dirty => mark,
            _ => "",
        };
        let described = self.history.describe.as_deref().unwrap_or_default();
        let [_, distance, tag] = described.rsplitn(3, '-').collect::<Vec<_>>()[..] else {
            return Ok(args.contains(&"--always").then(|| short + suffix));
        };
        if length == 0 || (distance == "0" && !args.contains(&"--long")) {
            return Ok(Some(format!("{tag}{suffix}")));
        }
        if args.contains(&"--exact-match") {
            return Ok(None);
        }
        Ok(Some(format!("{tag}-{distance}-g{short}{suffix}")))
    }

    fn rev_parse(&self, args: &[&str]) -> Result<String> {
        for arg in args {
            return Ok(match *arg {
                "--show-toplevel" => self.root.display().to_string(),
                "--show-prefix" => self.prefix.join("").display().to_string(),
                "--git-dir" => self.root.join(".git").display().to_string(),
                "--is-inside-work-tree" => "true".into(),
                "--abbrev-ref" => "HEAD".into(),
                _ => continue,
            });
        }
        Ok(match option(args, &["--short"]) {
            Some(length) => self.short_commit(commit_length(length)?),
            None => self.history.commit.clone(),
        })
    }

    fn log(&self, args: &[&str]) -> Result<String> {
        let iso = &self.history.date;
        let date = Date::parse(iso).with_context(|| format!("a commit has the date `{iso}`"))?;
        let format = option(args, &["--format", "--pretty"]).filter(|it| !it.is_empty());
        let format = format.unwrap_or("commit %H");
        let format = (format.strip_prefix("format:"))
            .or(format.strip_prefix("tformat:"))
            .unwrap_or(format);
        let value_of = |placeholder: &Captures| match placeholder[0].chars().last() {
            Some('H') => self.history.commit.clone(),
            Some('h') => self.short_commit(SHORT_COMMIT),
            Some('t') => date.timestamp.to_string(),
            Some('I') => iso.clone(),
            Some('s') => date.day.into(),
            _ => format!("{} {} {}", date.day, date.time, date.zone),
        };
        let placeholders = Regex::new("%([Hh]|[ac][tIsid])")?;
        Ok(placeholders.replace_all(format, value_of).into())
    }
}

struct Date<'a> {
    day: &'a str,
    time: &'a str,
    /// As in `+0800`.
    zone: String,
    timestamp: i64,
}

impl<'a> Date<'a> {
    /// From `2024-01-02T03:04:05+08:00`. A newer git writes `Z` for UTC.
    fn parse(iso: &'a str) -> Option<Self> {
        let (local, zone) = iso.split_at_checked("2024-01-02T03:04:05".len())?;
        let (day, time) = local.split_once('T')?;
        let zone = zone.replace('Z', "+0000").replace(':', "");
        let hours_and_minutes: i64 = zone.parse().ok()?;
        let offset = hours_and_minutes / 100 * 3600 + hours_and_minutes % 100 * 60;
        let as_if_utc = humantime::parse_rfc3339_weak(local).ok()?;
        let seconds = as_if_utc.duration_since(UNIX_EPOCH).ok()?.as_secs();
        Some(Self {
            day,
            time,
            zone,
            timestamp: i64::try_from(seconds).ok()? - offset,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history(describe: Option<&str>, date: &str) -> History {
        History {
            commit: "0123456789abcdef".into(),
            describe: describe.map(String::from),
            commits: "2".into(),
            date: date.into(),
            is_dirty: true,
        }
    }

    fn ask(folder: &str, command: &str) -> Option<String> {
        let top = history(Some("v1-rc-3-g0123456"), "2024-01-02T03:04:05-03:30");
        let submodule = history(None, "2024-01-02T03:04:05Z");
        let histories = Histories::from([("".into(), top), ("sub".into(), submodule)]);
        let repository = Repository::around(folder.as_ref(), "/tree".as_ref(), &histories)?;
        let args: Vec<_> = command.split(' ').collect();
        repository.answer(&args).unwrap()
    }

    #[test]
    fn it_answers_as_git_does() {
        for (command, expected) in [
            ("describe --tags", "v1-rc-3-g0123456"),
            ("describe --abbrev=0 --dirty", "v1-rc-dirty"),
            ("describe --abbrev=9 --dirty=+", "v1-rc-3-g012345678+"),
            ("rev-parse HEAD", "0123456789abcdef"),
            ("rev-parse --short HEAD", "0123456"),
            ("rev-parse --show-prefix", ""),
            ("rev-parse --git-dir", "/tree/.git"),
            ("rev-list --count HEAD", "2"),
            ("log -1", "commit 0123456789abcdef"),
            ("log --pretty=format:%h,%cs,%s", "0123456,2024-01-02,%s"),
            ("show --format=%ci", "2024-01-02 03:04:05 -0330"),
            ("log --format=%at", "1704177245"),
        ] {
            assert_eq!(ask("/tree", command).unwrap(), expected, "{command}");
        }
        assert_eq!(ask("/tree", "describe --exact-match"), None);
        assert_eq!(ask("/tree", "push"), None);
    }

    #[test]
    fn the_innermost_repository_answers() {
        let ask_in_submodule = |command| ask("/tree/sub/src", command);
        assert_eq!(ask_in_submodule("describe"), None);
        assert_eq!(ask_in_submodule("describe --always").unwrap(), "0123456");
        assert_eq!(ask_in_submodule("rev-parse --show-prefix").unwrap(), "src/");
        assert_eq!(ask_in_submodule("log --format=%ct").unwrap(), "1704164645");
        assert_eq!(ask("/elsewhere", "rev-parse HEAD"), None);
    }
}
