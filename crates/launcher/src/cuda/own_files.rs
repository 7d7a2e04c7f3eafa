//! The project's own files that a compile may read, as far as their `#include` lines tell.

use crate::cache::inputs::name_of;
use crate::command_line::{CommandLine, Flag};
use crate::os_text::os;
use crate::{paths, work};
use anyhow::Result;
use protocol::{Plan, TOOLKIT};
use std::collections::{BTreeSet, VecDeque};

#[derive(Default)]
pub struct OwnFiles {
    /// The source, and then its own headers.
    pub paths: Vec<String>,
    /// The other headers that these name.
    pub foreign: BTreeSet<String>,
}

/// The project's own on the include path.
pub fn own_folders(command: &CommandLine, plan: &Plan) -> Vec<String> {
    let python_headers = format!("{}/include", plan.python_prefix);
    let toolchains = [
        &plan.root,
        &plan.shadow,
        &work::shims(),
        &work::path(TOOLKIT),
        &python_headers,
        "/usr/include",
    ];
    let toolchains = toolchains.into_iter().filter(|folder| !folder.is_empty());
    let toolchains: Vec<_> = toolchains.map(paths::real).collect();
    let is_own = |folder: &&str| {
        !paths::is_within(folder, &toolchains) && !format!("{folder}/").contains("/torch/include/")
    };
    let own = command.include_folders().filter(is_own);
    own.map(String::from).collect()
}

fn files_named(name: &str, folders: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let places = folders.into_iter().map(|it| paths::join(it.as_ref(), name));
    let files = places.filter(|place| paths::is_file(place));
    files.map(|file| paths::normalized(&file)).collect()
}

/// The project's file that an `-include` names.
pub fn forced_include(flag: &Flag, folders: &[String]) -> Option<String> {
    let name = flag.after(&["-include"])?;
    let folders = std::iter::once(".").chain(folders.iter().map(String::as_str));
    let found = files_named(name, folders.map(paths::real));
    found.into_iter().next()
}

impl OwnFiles {
    pub fn of(source: &str, command: &CommandLine, folders: &[String]) -> Result<Self> {
        let forced = command.flags().iter();
        let mut pending = VecDeque::from([paths::real(source)]);
        pending.extend(forced.filter_map(|flag| forced_include(flag, folders)));
        let folders: Vec<_> = folders.iter().map(|it| paths::real(it)).collect();
        let (mut own, mut seen) = (Self::default(), BTreeSet::new());
        while let Some(path) = pending.pop_front() {
            // Behind a link, `..` may lead elsewhere than the spelling says.
            let is_lost = !own.paths.is_empty() && !paths::is_file(&path);
            if is_lost || !seen.insert(path.clone()) {
                continue;
            }
            let (text, beside) = (fs_err::read(os(&path))?, paths::real(paths::folder(&path)));
            for header in includes::scan(&text) {
                let first = header.is_quoted.then_some(&beside);
                let found = files_named(&name_of(header), first.into_iter().chain(&folders));
                if found.is_empty() {
                    own.foreign.insert(name_of(header));
                }
                pending.extend(found);
            }
            own.paths.push(path);
        }
        Ok(own)
    }
}
