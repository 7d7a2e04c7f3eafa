//! What a recipe's suite needs. It is fetched only when the suite is to run, or by `fetch`.

use super::Job;
use super::packages::{Downloader, Packages};
use crate::error::Result;
use crate::model::{PackageRequest, Suite};
use crate::progress::Progress;
use crate::source::Tree;
use crate::toolchain::Workspace;

pub struct FetchedSuite<'a> {
    suite: &'a Suite,
    tree: Option<Tree>,
    packages: Packages,
    /// In the sandbox.
    folder: String,
}

impl Job<'_> {
    pub(super) fn fetch_suite<'a>(
        &self,
        suite: &'a Suite,
        workspace: &Workspace,
    ) -> Result<FetchedSuite<'a>> {
        let tree = suite
            .source
            .as_ref()
            .map(|source| self.with_fetcher(|it| it.tree(source)));
        let (installed, python) = (
            workspace.installed.bearing_on(&[]),
            suite.python_packages.clone(),
        );
        let packages = Downloader::new(self).fetch(&PackageRequest {
            installed,
            os: Vec::new(),
            python,
        })?;
        let (top, source) = suite
            .source
            .as_ref()
            .map_or(("source", &self.recipe.source), |source| ("suite", source));
        let folder = workspace.sandbox.path(&format!(
            "{top}/{}",
            source.subdirectory.as_deref().unwrap_or("")
        ));
        Ok(FetchedSuite {
            suite,
            tree: tree.transpose()?,
            packages,
            folder,
        })
    }
}

impl FetchedSuite<'_> {
    /// Returns the script that runs it.
    pub fn install(&self, workspace: &Workspace, progress: &dyn Progress) -> Result<String> {
        self.packages.install(workspace, "packages", progress)?;
        if let Some(tree) = &self.tree {
            workspace
                .sandbox
                .put_with(&mut |tarball| tarball.add_tree("suite", tree.root()))?;
        }
        Ok(format!(
            "cd {}\n{}",
            shlex::try_quote(&self.folder).unwrap_or_default(),
            self.suite.run
        ))
    }
}
