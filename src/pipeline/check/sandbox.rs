//! The clean sandbox of the checks. A build makes it while setup.py starts, since that leaves a
//! core idle.

use crate::error::Result;
use crate::model::Env;
use crate::pipeline::options::Options;
use crate::pipeline::prepare::{Environment, Packages, Sandboxes};
use crate::progress::Progress;
use crate::sandbox::{Command, Needs};
use crate::source::Tree;
use crate::system::process::Outcome;
use crate::toolchain::{Standby, Workspace};
use std::cell::RefCell;
use std::sync::Arc;

/// The programs of a wheel's checks, and what each spends its time on importing.
const SLOW_TO_START: [(&str, &str); 2] = [
    ("load_libraries.py", "torch"),
    ("install_wheels.py", "pip._internal.commands.install"),
];

/// It has all that the artifact needs, and not yet the artifact.
pub struct CleanSandbox {
    standbys: RefCell<Vec<Standby>>,
    pub workspace: Arc<Workspace>,
    /// For commands that use the installed artifact.
    pub env: Env,
}

impl CleanSandbox {
    pub fn run(
        &self,
        command: &Command,
        each_line: impl FnMut(&str) -> Result<()>,
    ) -> Result<Outcome> {
        let standby = self
            .standbys
            .borrow_mut()
            .extract_if(.., |it| it.can_run(command))
            .next();
        match standby {
            Some(standby) => standby.run(command, each_line),
            None => self.workspace.run(command, each_line),
        }
    }

    fn start_standbys(&self) {
        for (name, module) in SLOW_TO_START {
            let command = self.workspace.program(name).in_env(&self.env);
            let standby = Standby::start(self.workspace.clone(), command, module);
            self.standbys.borrow_mut().push(standby);
        }
    }
}

/// What goes wrong in an early sandbox shows when it is made again in its turn.
struct Silent;

impl Progress for Silent {
    fn stage(&self, _name: &str) {}
    fn output(&self, _line: &str) {}
    fn note(&self, _text: &str) {}
}

/// What those sandboxes are made from.
#[derive(Clone, Copy)]
pub struct CleanSandboxes<'a> {
    pub sandboxes: &'a Sandboxes<'a>,
    pub environment: &'a Environment<'a>,
    pub packages: &'a Packages,
    /// Only scripts and a recipe's own tests need it.
    pub tree: Option<&'a Tree>,
}

impl CleanSandboxes<'_> {
    pub(super) fn open(&self, needs: Needs, progress: &dyn Progress) -> Result<CleanSandbox> {
        let environment = self.environment;
        let mut workspace = self.sandboxes.open(needs)?;
        environment.install(&mut workspace, self.packages, self.tree, progress)?;
        // An archive is unpacked together with those that it needs.
        if environment.needed.has_archives() && !environment.recipe.is_archive() {
            let unpack = workspace.program("native/unpack.sh").args(["prefix"]);
            workspace.must(&unpack, "install the needed recipes", progress)?;
        }
        Ok(CleanSandbox {
            standbys: RefCell::default(),
            env: environment.variables_of_installed(&workspace),
            workspace: Arc::new(workspace),
        })
    }

    /// For all checks but the card test.
    pub(super) fn open_for_checks(&self, progress: &dyn Progress) -> Result<CleanSandbox> {
        let recipe = self.environment.recipe;
        let needs_tree = !recipe.scripts.is_empty() || !recipe.checks.is_empty();
        let tree = self.tree.filter(|_| needs_tree);
        Self { tree, ..*self }.open(self.environment.needs(), progress)
    }

    /// Opens that one beside `work`, unless a failure would have to wait for OS packages.
    pub fn open_during<T>(
        &self,
        options: &Options,
        work: impl FnOnce() -> T,
    ) -> (T, Option<CleanSandbox>) {
        let recipe = self.environment.recipe;
        if options.plain || !recipe.os_packages.is_empty() {
            return (work(), None);
        }
        std::thread::scope(|scope| {
            let opening = scope.spawn(|| {
                let sandbox = self.open_for_checks(&Silent).ok()?;
                // --timeout would count their waiting.
                if !recipe.is_archive() && options.timeout.is_none() {
                    sandbox.start_standbys();
                }
                Some(sandbox)
            });
            let done = work();
            (
                done,
                opening.join().expect("making a sandbox does not panic"),
            )
        })
    }
}
