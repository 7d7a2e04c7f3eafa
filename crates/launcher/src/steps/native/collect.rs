//! `collect`: copies to `built` what the steps installed in `prefix`, which is all but what the
//! needed recipes had put there.

use crate::files::files_below;
use crate::paths;
use anyhow::Result;
use fs_err::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

pub fn collect(root: &Path) -> Result<()> {
    let [prefix, needs, built] = ["prefix", "needs", "built"].map(|name| root.join(name));
    if built.exists() {
        fs_err::remove_dir_all(&built)?;
    }
    fs_err::create_dir(&built)?;
    for file in files_below(&prefix) {
        let (path, copy) = (prefix.join(&file), built.join(&file));
        let is_special = !path.is_symlink() && !path.is_file();
        if is_special || are_the_same(&path, &needs.join(&file))? {
            continue;
        }
        fs_err::create_dir_all(copy.parent().unwrap_or(&built))?;
        if path.is_symlink() {
            symlink(movable_target(&path, &prefix)?, copy)?;
        } else {
            fs_err::copy(path, copy)?;
        }
    }
    Ok(())
}

fn are_the_same(path: &Path, original: &Path) -> Result<bool> {
    if path.is_symlink() || original.is_symlink() {
        return Ok(path.read_link().ok() == original.read_link().ok());
    }
    Ok(original.is_file() && fs_err::read(path)? == fs_err::read(original)?)
}

/// The archive is unpacked somewhere else, so a link into the prefix must be relative.
fn movable_target(link: &Path, prefix: &Path) -> Result<PathBuf> {
    let target = fs_err::read_link(link)?;
    if !target.starts_with(prefix) {
        return Ok(target);
    }
    let folder = link.parent().unwrap_or(prefix);
    Ok(paths::relative(&target.to_string_lossy(), &folder.to_string_lossy()).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::write_files;

    #[test]
    fn it_takes_what_is_new_or_changed_and_makes_links_movable() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        write_files(root, &[("needs/lib/same", "1"), ("needs/lib/changed", "1")]);
        write_files(root, &[("prefix/lib/same", "1"), ("built/stale", "")]);
        write_files(root, &[("prefix/lib/changed", "2"), ("prefix/bin/new", "")]);
        symlink(root.join("prefix/lib/same"), root.join("prefix/bin/link")).unwrap();
        for folder in ["needs", "prefix"] {
            symlink("same", root.join(folder).join("lib/link")).unwrap();
        }
        collect(root).unwrap();
        assert_eq!(
            files_below(&root.join("built")),
            ["bin/link", "bin/new", "lib/changed"].map(PathBuf::from)
        );
        let target = root.join("built/bin/link").read_link().unwrap();
        assert_eq!(target, Path::new("../lib/same"));
    }
}
