//! Copying in and out, for sandboxes whose root is a folder of the host.

use crate::error::Result;
use crate::system::tarball::Tarball;
use std::path::Path;

pub fn put(root: &Path, tar: &Path) -> Result<()> {
    Ok(tar::Archive::new(fs_err::File::open(tar)?).unpack(root)?)
}

pub fn get(root: &Path, folder: &str, tar: &Path) -> Result<()> {
    let mut tarball = Tarball::create(tar)?;
    let name = folder.rsplit('/').next().unwrap_or(folder);
    tarball.add_tree(name, &root.join(folder))?;
    tarball.finish()
}
