//! The fresh sandbox of the checks. A build makes it while setup.py starts, since that leaves a core idle.

use super::packages::Packages;
use super::{Builder, Job, SetupLog};
use crate::attempts::Observer;
use crate::error::Result;
use crate::model::Attempt;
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
pub struct Fresh {
    standbys: RefCell<Vec<Standby>>,
    pub workspace: Arc<Workspace>,
}

impl Fresh {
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
}

/// What goes wrong in an early sandbox shows when it is made again in its turn.
pub(super) struct Unseen;

impl Progress for Unseen {
    fn stage(&self, _name: &str) {}
    fn output(&self, _line: &str) {}
    fn note(&self, _text: &str) {}
}

impl Observer for Unseen {
    fn attempt_failed(&self, _number: usize, _attempt: &Attempt) {}
}

impl Job<'_> {
    pub(super) fn fresh(
        &self,
        needs: Needs,
        packages: &Packages,
        tree: Option<&Tree>,
    ) -> Result<Fresh> {
        let mut workspace = self.workspace(needs)?;
        self.prepare(&mut workspace, packages, tree)?;
        // An archive is unpacked together with those that it needs.
        if self.needed.has_archives() && !self.recipe.is_archive() {
            let unpack = workspace.program("native/unpack.sh").args(["prefix"]);
            workspace.must(&unpack, "install the needed recipes", &self.log)?;
        }
        Ok(Fresh {
            standbys: RefCell::default(),
            workspace: Arc::new(workspace),
        })
    }

    pub(super) fn fresh_for_checks(
        &self,
        packages: &Packages,
        tree: Option<&Tree>,
    ) -> Result<Fresh> {
        let needs_tree = !self.recipe.scripts.is_empty() || !self.recipe.checks.is_empty();
        self.fresh(self.needs(), packages, tree.filter(|_| needs_tree))
    }

    fn with_standbys(&self, fresh: Fresh) -> Fresh {
        // --timeout would count their waiting.
        if !self.recipe.is_archive() && self.builder.options.timeout.is_none() {
            let (workspace, env) = (&fresh.workspace, self.env_of_installed(&fresh.workspace));
            let start = |(name, module)| {
                Standby::start(
                    workspace.clone(),
                    workspace.program(name).in_env(&env),
                    module,
                )
            };
            fresh.standbys.replace(SLOW_TO_START.map(start).into());
        }
        fresh
    }

    /// Makes the checks' sandbox beside `work`, unless a failure would have to wait for packages to be installed.
    pub(super) fn with_early_sandbox<T>(
        &self,
        packages: &Packages,
        tree: &Tree,
        work: impl FnOnce() -> T,
    ) -> (T, Option<Fresh>) {
        let Builder {
            engine,
            toolchain,
            rules,
            options,
            ..
        } = *self.builder;
        if options.plain || !self.recipe.os_packages.is_empty() {
            return (work(), None);
        }
        let (recipe, needed, image) = (self.recipe, self.needed.clone(), self.image.clone());
        std::thread::scope(|scope| {
            let early = scope.spawn(move || {
                let builder = &Builder {
                    engine,
                    toolchain,
                    rules,
                    options,
                    observer: &Unseen,
                };
                let job = Job {
                    builder,
                    recipe,
                    needed,
                    image,
                    log: SetupLog::new(&recipe.name, &Unseen),
                };
                job.fresh_for_checks(packages, Some(tree))
                    .map(|fresh| job.with_standbys(fresh))
                    .ok()
            });
            (
                work(),
                early.join().expect("making a sandbox does not panic"),
            )
        })
    }
}
