//! A private copy of a source and its own headers. In a user's command, hipify and the fixes' edits
//! change that, and never the original.

use super::own_files::{OwnFiles, forced_include, own_folders};
use crate::cache::inputs::read_all;
use crate::command_line::CommandLine;
use crate::files::Lock;
use crate::os_text::os;
use crate::{digest, paths};
use anyhow::Result;
use bstr::ByteSlice;
use protocol::{Plan, SOURCE_COPY};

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
        // The same in each run, since the cache knows a compile by its paths.
        let unit = [source, command.output().unwrap_or("")].map(paths::absolute);
        Some(Self {
            command: command.clone(),
            source: source.into(),
            root: format!("{parent}/{}/{SOURCE_COPY}", digest::key(&unit)),
            folders: own_folders(command, plan),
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

    pub fn fill_with_originals(&self) -> Result<()> {
        let texts = read_all(OwnFiles::of(&self.source, &self.command, &self.folders)?.paths)?;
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
            } else if let Some(header) = forced_include(flag, &self.folders) {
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
