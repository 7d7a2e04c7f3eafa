//! What a recipe's suite needs. It is fetched only when the suite is to run, or by `fetch`.

use crate::error::Result;
use crate::model::{PackageRequest, Recipe, Suite};
use crate::pipeline::options::Options;
use crate::pipeline::prepare::{Downloader, Packages, Sandboxes, with_fetcher};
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

pub fn fetch_suite<'a>(
    recipe: &Recipe,
    suite: &'a Suite,
    sandboxes: &Sandboxes,
    options: &Options,
    workspace: &Workspace,
    progress: &dyn Progress,
) -> Result<FetchedSuite<'a>> {
    let fetch = |source| with_fetcher(sandboxes, options, progress, |it| it.tree(source));
    let tree = suite.source.as_ref().map(fetch);
    let packages = Downloader::new(sandboxes, options, progress).fetch(&PackageRequest {
        installed: workspace.installed.bearing_on(&[]),
        os: Vec::new(),
        python: suite.python_packages.clone(),
    })?;
    let (top, source) = match &suite.source {
        Some(source) => ("suite", source),
        None => ("source", &recipe.source),
    };
    let subdirectory = source.subdirectory.as_deref().unwrap_or("");
    Ok(FetchedSuite {
        suite,
        tree: tree.transpose()?,
        packages,
        folder: workspace.sandbox.path(&format!("{top}/{subdirectory}")),
    })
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
        let folder = shlex::try_quote(&self.folder).unwrap_or_default();
        Ok(format!("cd {folder}\n{}", self.suite.run))
    }
}
