//! A private copy of a source and its own headers. That is translated and edited, never the
//! original.

use crate::cache::inputs::{Texts, name_of, read_all};
use crate::command_line::{CommandLine, Flag};
use crate::files::Lock;
use crate::os_text::os;
use crate::{digest, paths, work};
use anyhow::Result;
use bstr::ByteSlice;
use includes::NamedBy;
use protocol::{Plan, SOURCE_COPY};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// One of the project's files that a compile may read.
pub struct OwnFile {
    pub path: String,
    /// All of the project's files that each header which it names may be.
    pub includes: BTreeMap<String, Vec<String>>,
}

pub struct SourceCopy {
    pub command: CommandLine,
    pub source: String,
    /// Below it, each copy has its original's whole path.
    pub root: String,
    /// The project's own on the include path.
    folders: Vec<String>,
}

impl SourceCopy {
    /// It is to lie in `parent`. None unless the call compiles one file.
    pub fn of(command: &CommandLine, plan: &Plan, parent: &str) -> Option<Self> {
        let source = command.only_source().filter(|it| paths::is_file(it))?;
        let python_headers = format!("{}/include", plan.python_prefix);
        let toolchains = [
            &plan.root,
            &plan.shadow,
            &work::shims(),
            &python_headers,
            "/usr/include",
        ];
        let toolchains = toolchains.into_iter().filter(|folder| !folder.is_empty());
        let toolchains: Vec<_> = toolchains.map(paths::real).collect();
        let is_own = |folder: &&str| {
            !paths::is_within(folder, &toolchains)
                && !format!("{folder}/").contains("/torch/include/")
        };
        // The same in each run, since the cache knows a compile by its paths.
        let unit = [source, command.output().unwrap_or("")].map(paths::absolute);
        Some(Self {
            command: command.clone(),
            source: source.into(),
            root: format!("{parent}/{}/{SOURCE_COPY}", digest::key(&unit)),
            folders: command
                .include_folders()
                .filter(is_own)
                .map(String::from)
                .collect(),
        })
    }

    /// Two processes may compile the same file at once. Then they take turns.
    pub fn lock(&self) -> Result<Lock> {
        fs_err::create_dir_all(paths::folder(&self.root))?;
        Lock::wait_for(&format!("{}.lock", self.root))
    }

    /// The copy of a file or folder.
    pub fn inside(&self, path: &str) -> String {
        format!("{}{}", self.root, paths::real(path))
    }

    pub fn folders_inside(&self) -> Vec<String> {
        self.folders.iter().map(|it| self.inside(it)).collect()
    }

    /// The source, and then its own headers.
    pub fn files(&self) -> Result<Vec<OwnFile>> {
        let folders: Vec<_> = self.folders.iter().map(|it| paths::real(it)).collect();
        let mut pending = VecDeque::from([paths::real(&self.source)]);
        pending.extend(
            self.command
                .flags()
                .iter()
                .filter_map(|it| self.forced_include(it)),
        );
        let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(path) = pending.pop_front() {
            // Behind a link, `..` may lead elsewhere than the spelling says.
            let is_lost = !files.is_empty() && !paths::is_file(&path);
            if is_lost || !seen.insert(path.clone()) {
                continue;
            }
            let (text, beside) = (fs_err::read(os(&path))?, paths::real(paths::folder(&path)));
            let mut headers: Vec<_> = includes::scan(&text).collect();
            headers.sort_by_key(|header| header.named_by != NamedBy::Include);
            let mut includes = BTreeMap::new();
            for header in headers {
                let first = header.is_quoted.then_some(&beside);
                let places = first.into_iter().chain(&folders);
                let found = files_named(&name_of(header), places);
                pending.extend(found.iter().cloned());
                if !found.is_empty() {
                    includes.insert(name_of(header), found);
                }
            }
            files.push(OwnFile { path, includes });
        }
        Ok(files)
    }

    /// The project's file that an `-include` names.
    fn forced_include(&self, flag: &Flag) -> Option<String> {
        let name = flag.after(&["-include"])?;
        let folders = std::iter::once(".").chain(self.folders.iter().map(String::as_str));
        files_named(name, folders.map(paths::real))
            .into_iter()
            .next()
    }

    pub fn fill_with_originals(&self) -> Result<()> {
        self.fill(&read_all(self.files()?.into_iter().map(|file| file.path))?)
    }

    pub fn fill(&self, texts: &Texts) -> Result<()> {
        if paths::exists(&self.root) {
            fs_err::remove_dir_all(&self.root)?;
        }
        for folder in self.folders_inside() {
            fs_err::create_dir_all(os(folder))?;
        }
        for (original, text) in texts {
            let copy = format!("{}{original}", self.root);
            fs_err::create_dir_all(os(paths::folder(&copy)))?;
            fs_err::write(os(copy), text)?;
        }
        Ok(())
    }

    /// The user's own folders stay behind the copies, for a header that only a macro names.
    pub fn command_for_copy(&self) -> Result<CommandLine> {
        let mut source = self.inside(&self.source);
        if source.ends_with(".cu") {
            // Some hipcc take only this ending for HIP.
            fs_err::copy(os(&source), os(format!("{source}.hip")))?;
            source += ".hip";
        }
        let mut args = Vec::new();
        for flag in self.command.flags() {
            let is_own = |folder: &&str| self.folders.iter().any(|own| own == folder);
            if let Some(folder) = flag.include_folder().filter(is_own) {
                let mut arg = flag.joined();
                arg.replace_range(arg.len() - folder.len().., &self.inside(folder));
                args.push(arg);
            } else if let Some(header) = self.forced_include(flag) {
                args.push(format!("-include{}{header}", self.root));
            } else if flag.name == self.source {
                args.push(source.clone());
            } else {
                args.extend(flag.words().cloned());
            }
        }
        let beside = paths::folder(&paths::absolute(&self.source)).to_string();
        let behind = std::iter::once(&beside).chain(&self.folders);
        args.extend(behind.map(|folder| format!("-idirafter{folder}")));
        Ok(self.command.with_args(args))
    }

    /// Messages, or a rule for make, with the paths of the originals.
    pub fn as_users(&self, text: impl AsRef<[u8]>) -> Vec<u8> {
        let text = text.as_ref().replace(&self.root, "");
        text.replace(".cu.hip", ".cu")
    }

    pub fn messages_as_users(&self, messages: &str) -> String {
        self.as_users(messages).to_str_lossy().into()
    }
}

fn files_named(name: &str, folders: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let places = folders.into_iter().map(|it| paths::join(it.as_ref(), name));
    let files = places.filter(|place| paths::is_file(place));
    files.map(|file| paths::normalized(&file)).collect()
}
