//! Makes the plan's changes to its tree, and tells them as a diff.

use crate::python_regex::{BytesPattern, Pattern};
use crate::{process, work};
use anyhow::{Context, Result, ensure};
use protocol::{Edit, Plan};
use serde::{Deserialize, Serialize};
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffTag};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// setuptools refuses the byte-order mark that Windows' editors put first in these.
const SETTINGS_FILES: [&str; 2] = ["pyproject.toml", "setup.cfg"];

/// Edits `plan.tree`, and returns the diff.
pub fn apply(plan: &Plan) -> Result<Vec<u8>> {
    Ok(Editor::apply(plan)?.diff)
}

/// First takes back the changes of an earlier plan, so that a withdrawn one leaves no trace.
pub fn apply_in_place_of_earlier(plan: &Plan) -> Result<Vec<u8>> {
    apply_with_journal(plan, work::path("unedited").as_ref())
}

fn apply_with_journal(plan: &Plan, journal: &Path) -> Result<Vec<u8>> {
    if journal.exists() {
        let changes: Vec<Change> = serde_json::from_slice(&fs_err::read(journal)?)?;
        for change in changes {
            change.take_back()?;
        }
    }
    let editor = Editor::apply(plan)?;
    let changes: Vec<_> = editor.changes.values().collect();
    fs_err::write(journal, serde_json::to_vec(&changes)?)?;
    Ok(editor.diff)
}

/// All that a plan did to one file.
#[derive(Serialize, Deserialize)]
struct Change {
    /// As bytes, since it need not be UTF-8.
    path: Vec<u8>,
    /// None if the file is new.
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

impl Change {
    fn take_back(self) -> Result<()> {
        let path = Path::new(OsStr::from_bytes(&self.path));
        // A file that the steps have changed since is theirs.
        if !fs_err::read(path).is_ok_and(|text| text == self.after) {
            return Ok(());
        }
        match self.before {
            Some(before) => fs_err::write(path, before)?,
            None => fs_err::remove_file(path)?,
        }
        Ok(())
    }
}

/// Its files are named relative to the tree.
struct Editor<'a> {
    tree: &'a Path,
    changes: BTreeMap<PathBuf, Change>,
    diff: Vec<u8>,
}

impl<'a> Editor<'a> {
    fn apply(plan: &'a Plan) -> Result<Self> {
        let tree = Path::new(&plan.tree);
        let mut editor = Self {
            tree,
            changes: BTreeMap::new(),
            diff: Vec::new(),
        };
        // Some setup.py files look for it before they ask git.
        for folder in plan.histories.keys().map(|folder| tree.join(folder)) {
            if folder.is_dir() {
                fs_err::create_dir_all(folder.join(".git"))?;
            }
        }
        let mut files = crate::files::files_below(tree);
        files.retain(|file| (tree.join(file).symlink_metadata()).is_ok_and(|it| it.is_file()));

        for file in &files {
            if SETTINGS_FILES.iter().any(|name| file.ends_with(name)) {
                editor.change(file, |text| {
                    Ok(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).into())
                })?;
            }
        }
        for edit in &plan.edits {
            editor
                .edit(edit, &files)
                .with_context(|| format!("cannot make the edit `{}`", edit.name))?;
        }
        files.retain(|file| plan.translated.iter().any(|name| file.ends_with(name)));
        if !files.is_empty() {
            editor.hipify(&files, &plan.python)?;
        }
        Ok(editor)
    }

    fn edit(&mut self, edit: &Edit, files: &[PathBuf]) -> Result<()> {
        let names = Pattern::new(&edit.files)?;
        let find = BytesPattern::new(&edit.find)?;
        for file in files {
            if names.is_match(&file.to_string_lossy())? {
                self.change(file, |text| find.replace_all(text, &edit.replace))?;
            }
        }
        Ok(())
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        Ok(fs_err::read(self.tree.join(file))?)
    }

    fn change(&mut self, file: &Path, changed: impl Fn(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
        let before = self.read(file)?;
        let after = changed(&before)?;
        if after != before {
            fs_err::write(self.tree.join(file), &after)?;
            self.note_edit(file, before, after)?;
        }
        Ok(())
    }

    fn note_edit(&mut self, file: &Path, before: Vec<u8>, after: Vec<u8>) -> Result<()> {
        write_diff(&mut self.diff, file, &before, &after)?;
        self.note(file, Some(before), after);
        Ok(())
    }

    fn note(&mut self, file: &Path, before: Option<Vec<u8>>, after: Vec<u8>) {
        let change = Change {
            path: self.tree.join(file).as_os_str().as_bytes().into(),
            before: self.changes.remove(file).map_or(before, |it| it.before),
            after,
        };
        self.changes.insert(file.into(), change);
    }

    /// For files that hipify skips: by their ending, their place, or how they are included.
    fn hipify(&mut self, files: &[PathBuf], python: &str) -> Result<()> {
        let originals: Result<Vec<_>> = files.iter().map(|file| self.read(file)).collect();
        let mut hipify = Command::new(python);
        hipify
            .arg(work::runtime("hipify_skipped.py"))
            .args(files.iter().map(|file| self.tree.join(file)))
            // The hook is to patch nothing.
            .env("DCUFORGE_ROLE", "test");
        let output = process::output(&mut hipify)?;
        let messages = process::messages(output.status, &output.stderr);
        ensure!(output.status.success(), "hipify failed\n{messages}");
        for (file, before) in files.iter().zip(originals?) {
            let after = self.read(file)?;
            if after != before {
                self.note_edit(file, before, after)?;
            }
            self.copy_to_hip_folders(file)?;
        }
        Ok(())
    }

    fn copy_to_hip_folders(&mut self, file: &Path) -> Result<()> {
        for copy in in_hip_folders(file) {
            let path = self.tree.join(&copy);
            if !path.exists() {
                fs_err::create_dir_all(path.parent().unwrap_or(self.tree))?;
                fs_err::copy(self.tree.join(file), path)?;
                self.note(&copy, None, self.read(file)?);
            }
        }
        Ok(())
    }
}

/// hipify moves the files that include it from `cuda` to `hip`, at any level below the setup.py.
fn in_hip_folders(file: &Path) -> Vec<PathBuf> {
    let parts: Vec<_> = file.iter().collect();
    let Some((name, folders)) = parts.split_last() else {
        return Vec::new();
    };
    let moved_from = |depth: usize| {
        let mut path = PathBuf::from_iter(&folders[..depth]);
        for folder in &folders[depth..] {
            match folder.to_str() {
                Some(text) => path.push(text.replace("cuda", "hip").replace("CUDA", "HIP")),
                None => path.push(folder),
            }
        }
        path.join(name)
    };
    (0..folders.len()).map(moved_from).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    let with_ends = text.split_inclusive(|byte| *byte == b'\n');
    with_ends
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        .collect()
}

/// A unified diff with no context, in the file's own encoding.
fn write_diff(diff: &mut Vec<u8>, file: &Path, before: &[u8], after: &[u8]) -> Result<()> {
    let write_lines = |diff: &mut Vec<u8>, sign: &str, lines: &[&[u8]]| {
        for line in lines {
            diff.extend([sign.as_bytes(), line, b"\n"].concat());
        }
    };
    let label = file.as_os_str().as_bytes();
    write_lines(diff, "--- ", &[label]);
    write_lines(diff, "+++ ", &[label]);
    let (old, new) = (lines(before), lines(after));
    for hunk in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        if hunk.tag() != DiffTag::Equal {
            writeln!(diff, "{}", UnifiedHunkHeader::new(&[hunk]))?;
            write_lines(diff, "-", &old[hunk.old_range()]);
            write_lines(diff, "+", &new[hunk.new_range()]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::write_files;

    fn plan(tree: &Path, edits: &[(&str, &str)]) -> Plan {
        let edit = |&(find, replace): &(&str, &str)| Edit {
            name: "test".into(),
            files: r"\.cu$".into(),
            find: find.into(),
            replace: replace.into(),
        };
        Plan {
            tree: tree.to_str().unwrap().into(),
            edits: edits.iter().map(edit).collect(),
            ..Plan::default()
        }
    }

    #[test]
    fn named_files_are_edited_and_the_diff_has_the_changed_lines_alone() {
        let tree = tempfile::tempdir().unwrap();
        let tree = tree.path();
        let source = "one\r\nold\r\nthree\r\ngone\r\n";
        write_files(tree, &[("src/a.cu", source), ("a.h", source)]);
        write_files(tree, &[("setup.cfg", "\u{feff}[x]")]);
        std::os::unix::fs::symlink("a.h", tree.join("link.cu")).unwrap();
        let diff = apply(&plan(tree, &[("old", "new"), (r"gone\s+", "")])).unwrap();
        assert_eq!(
            String::from_utf8(diff).unwrap(),
            "--- setup.cfg\n+++ setup.cfg\n@@ -1 +1 @@\n-\u{feff}[x]\n+[x]\n\
             --- src/a.cu\n+++ src/a.cu\n@@ -2 +2 @@\n-old\n+new\n\
             --- src/a.cu\n+++ src/a.cu\n@@ -4 +3,0 @@\n-gone\n"
        );
        let text_of = |name| fs_err::read_to_string(tree.join(name)).unwrap();
        assert_eq!(text_of("src/a.cu"), "one\r\nnew\r\nthree\r\n");
        assert_eq!(text_of("a.h"), source);
    }

    #[test]
    fn withdrawn_edits_are_taken_back_unless_the_steps_have_changed_the_file() {
        let scratch = tempfile::tempdir().unwrap();
        let (tree, journal) = (scratch.path().join("tree"), scratch.path().join("journal"));
        write_files(&tree, &[("a.cu", "1"), ("b.cu", "1")]);
        apply_with_journal(&plan(&tree, &[("1", "2"), ("2", "3")]), &journal).unwrap();
        write_files(&tree, &[("b.cu", "theirs")]);
        apply_with_journal(&plan(&tree, &[]), &journal).unwrap();
        let texts = ["a.cu", "b.cu"].map(|name| fs_err::read_to_string(tree.join(name)).unwrap());
        assert_eq!(texts, ["1", "theirs"]);
    }

    #[test]
    fn a_translated_header_is_looked_for_below_each_renamed_folder() {
        assert_eq!(
            in_hip_folders("cuda_ops/CUDA/cuda.h".as_ref()),
            ["hip_ops/HIP/cuda.h", "cuda_ops/HIP/cuda.h"].map(PathBuf::from)
        );
    }
}
