//! A sandbox that has started, and the commands that it runs.

use super::Mount;
use super::layout::read_only_in_container;
use crate::error::Result;
use crate::model::{Env, Files};
use crate::system::process::Sink;
use crate::system::scratch::Scratch;
use crate::system::tarball::Tarball;
use std::path::Path;

/// Dropping a sandbox stops it and removes all that is in it.
pub trait Sandbox: Send + Sync {
    fn id(&self) -> &str;
    /// The folder that `put` and `get` are relative to, and commands start in.
    fn root(&self) -> &str;
    /// Where the cache folder is inside.
    fn cache(&self) -> Option<&str>;
    /// Where a folder of `Needs::read_only` is inside.
    fn read_only(&self, folder: &Path) -> String {
        read_only_in_container(folder)
    }

    fn put(&self, tar: &Path) -> Result<()>;
    fn exec(&self, command: &Command, sink: Sink) -> Result<i32>;
    /// Runs the command of the sandbox's `Visit` as the user, with dcuforge's own input, output
    /// and terminal. In a container it can save only in the mounts, among which are `more`.
    fn visit(&self, command: &Command, more: &[Mount]) -> Result<i32>;
    /// Writes a folder to a tar file, under its last name.
    fn get(&self, folder: &str, tar: &Path) -> Result<()>;

    fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.root())
    }

    fn put_files(&self, files: &Files) -> Result<()> {
        self.put_with(&mut |tarball| tarball.add_files(files))
    }

    fn put_with(&self, fill: &mut dyn FnMut(&mut Tarball) -> Result<()>) -> Result<()> {
        let scratch = Scratch::new()?;
        let path = scratch.join("upload.tar");
        let mut tarball = Tarball::create(&path)?;
        fill(&mut tarball)?;
        tarball.finish()?;
        self.put(&path)
    }
}

#[derive(Clone, Default)]
pub struct Command {
    pub argv: Vec<String>,
    pub env: Env,
    /// Whether `env` is the whole environment, not an addition to the sandbox's own.
    pub exact_env: bool,
}

impl Command {
    pub fn new<S: Into<String>>(argv: impl IntoIterator<Item = S>) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// It ends at the first line that fails.
    pub fn script(text: &str) -> Self {
        Self::new(["bash", "-e", "-o", "pipefail", "-c", text])
    }

    pub fn args<S: Into<String>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.argv.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn in_env(self, env: &Env) -> Self {
        Self {
            env: env.clone(),
            exact_env: true,
            ..self
        }
    }
}
