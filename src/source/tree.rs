//! dcuforge's own copy of a source: the user's is never written to.

use super::ages::{Ages, set_time, times_in};
use super::copy::{Copier, Omitted};
use super::{git, history, text_of, unpack};
use crate::data;
use crate::error::{Error, Result};
use crate::model::{ExtraSource, Histories, Origin, Patch, Recipe, stays_inside};
use crate::system::{digest, scratch::Scratch, tarball::Tarball};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

pub struct Tree {
    scratch: Scratch,
    root: PathBuf,
    pub histories: Histories,
    /// The further sources in it, each pinned; a local one is left out.
    pub extras: Vec<ExtraSource>,
}

impl Tree {
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn sha256(&self) -> Result<String> {
        let mut hashing = digest::Hashing::new(std::io::sink());
        let mut tarball = Tarball::to(&mut hashing);
        tarball.add_tree("source", &self.root)?;
        tarball.finish()?;
        Ok(hex::encode(hashing.finish()))
    }

    pub fn ages(&self, recipe: &Recipe) -> Result<Ages> {
        Ages::of(&self.root, &recipe.steps)
    }

    /// Of a tree that came from git.
    pub(super) fn commit(&self) -> Option<String> {
        self.root
            .file_name()
            .map(|name| name.to_string_lossy().into())
    }

    /// Where another machine gets these very files, with no login in it.
    pub fn pinned_origin(&self, origin: &Origin) -> Option<Origin> {
        let pinned = match origin {
            Origin::Git {
                url, submodules, ..
            } => Origin::Git {
                url: url.public().into(),
                reference: self.commit(),
                submodules: *submodules,
            },
            Origin::Url(url) => Origin::Url(url.public().into()),
            other => other.clone(),
        };
        Some(pinned).filter(Origin::is_remote)
    }

    /// An archive's single top folder is the tree.
    pub(super) fn of_archive(archive: &Path, origin: &Origin) -> Result<Self> {
        let mut tree = Self::empty()?;
        unpack(archive, &tree.root, origin)?;
        let top: Vec<_> = fs_err::read_dir(&tree.root)?
            .flatten()
            .filter(|it| it.file_name() != "__MACOSX")
            .take(2)
            .collect();
        if let [only] = &top[..]
            && only.file_type()?.is_dir()
        {
            tree.root = only.path();
        }
        let histories = tree.root.join(git::HISTORIES);
        if matches!(origin, Origin::Git { .. })
            && let Ok(json) = std::fs::read(&histories)
        {
            tree.histories = serde_json::from_slice(&json).map_err(std::io::Error::from)?;
            fs_err::remove_file(histories)?;
        }
        Ok(tree)
    }

    fn empty() -> Result<Self> {
        let scratch = Scratch::new()?;
        Ok(Self {
            root: scratch.join("tree"),
            scratch,
            histories: Histories::new(),
            extras: Vec::new(),
        })
    }

    fn add(&self, name: &Path, contents: &[u8]) -> Result<()> {
        let path = self.root.join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(&self.root))?;
        fs_err::write(&path, contents)?;
        Ok(set_time(&path, UNIX_EPOCH)?)
    }

    pub(super) fn of_shipped(folder: &str) -> Result<Self> {
        let lacking = || {
            Error::usage(format!("this dcuforge has no source `{folder}`"))
                .hint("name it with --source.")
        };
        let tree = Self::empty()?;
        let files = data::RECIPES.shipped_folder(folder).ok_or_else(lacking)?;
        for (name, contents) in &files {
            tree.add(name.as_ref(), contents)?;
        }
        Ok(tree)
    }

    /// The file and the headers that it includes. The rest of its folder may be a whole home.
    pub(super) fn of_file(file: &Path) -> Result<Self> {
        let tree = Self::empty()?;
        let folder = file.parent().unwrap_or(file);
        let mut budget = unpack::Budget::new(&file.display());
        let mut pending = vec![PathBuf::from(file.file_name().unwrap_or_default())];
        while let Some(name) = pending.pop() {
            let path = folder.join(&name);
            if tree.root.join(&name).exists() {
                continue;
            }
            budget.spend(&name, fs_err::metadata(&path)?.len())?;
            tree.add(&name, &fs_err::read(&path)?)?;
            let text = text_of(&path).unwrap_or_default();
            for header in includes::included(text.as_bytes()).filter(|it| it.is_quoted) {
                let header = String::from_utf8_lossy(header.name);
                pending.extend(find_header(&header, &name, folder));
            }
        }
        Ok(tree)
    }

    pub(super) fn add_extra_source(&mut self, extra: &ExtraSource, other: Self) -> Result<()> {
        let place = self.root.join(&extra.folder);
        let mut on_the_way = place.ancestors().take_while(|it| *it != self.root);
        if on_the_way.any(|it| it.is_symlink() || it.is_file()) {
            let message = format!("`{}` is no folder in the source", extra.folder);
            return Err(Error::usage(message).hint("give the extra source another `folder`."));
        }
        fs_err::create_dir_all(&place)?;
        fs_err::remove_dir_all(&place)?;
        if let Some(origin) = other.pinned_origin(&extra.source.origin) {
            let mut pinned = extra.clone();
            pinned.source.origin = origin;
            self.extras.push(pinned);
        }
        let subdirectory = extra.source.subdirectory.as_deref().unwrap_or("");
        Ok(fs_err::rename(other.root.join(subdirectory), place)?)
    }

    pub(super) fn copy_of(folder: &Path, omitted: &Omitted) -> Result<Self> {
        let mut tree = Self::empty()?;
        Copier::copy(folder, &tree.root, omitted)?;
        if history::is_asked_for(&tree.root) {
            tree.histories = history::read(folder);
        }
        Ok(tree)
    }

    /// The files that they change become the newest, all with one time.
    pub(super) fn apply_all(&self, patches: &[Patch]) -> Result<()> {
        if patches.is_empty() {
            return Ok(());
        }
        let before = times_in(&self.root)?;
        for patch in patches {
            self.apply(patch)?;
        }
        let newest = *before.values().max().unwrap_or(&UNIX_EPOCH) + Duration::from_secs(1);
        for (file, time) in times_in(&self.root)? {
            if before.get(&file) != Some(&time) {
                set_time(&file, newest)?;
            }
        }
        Ok(())
    }

    fn apply(&self, patch: &Patch) -> Result<()> {
        let file = self.scratch.join("patch");
        fs_err::write(&file, patch.bytes())?;
        let args = [
            "apply",
            "--ignore-whitespace",
            "--whitespace=nowarn",
            &file.to_string_lossy(),
        ];
        let outcome = git::run(&self.root, &args, None, &|_| {})?;
        if outcome.code != 0 {
            return Err(Error::usage(format!(
                "patch {} does not apply\n{}",
                patch.name, outcome.tail
            ))
            .hint("make it again with `git diff` against this version of the source.")
            .unless_disk_full());
        }
        Ok(())
    }
}

/// Both `includer` and the result are relative to `folder`.
fn find_header(header: &str, includer: &Path, folder: &Path) -> Option<PathBuf> {
    if !stays_inside(header) {
        return None;
    }
    let places = [
        includer.with_file_name(header),
        header.into(),
        Path::new("include").join(header),
    ];
    places
        .into_iter()
        .find(|place| folder.join(place).is_file())
}

#[test]
fn a_single_file_comes_with_the_headers_that_it_names_in_quotes() {
    let folder = tempfile::tempdir().unwrap();
    fs_err::create_dir(folder.path().join("include")).unwrap();
    let main = "#include \"a.h\"\n/* why */ #include \\\n\"b.h\"\n\
                #include <system.h>\n// #include \"old.h\"\n";
    let files = [
        ("main.cu", main, true),
        ("a.h", "#include \"a.h\"", true),
        ("include/b.h", "#include \"c.h\"", true),
        ("include/c.h", "", true),
        ("system.h", "", false),
        ("old.h", "", false),
    ];
    for (name, text, _) in files {
        fs_err::write(folder.path().join(name), text).unwrap();
    }
    let tree = Tree::of_file(&folder.path().join("main.cu")).unwrap();
    for (name, _, is_copied) in files {
        assert_eq!(tree.root().join(name).exists(), is_copied, "{name}");
    }
}
