//! What to build, once it has been read and checked.

use super::{
    Compiler, ExtraSource, Fix, FlagChange, KnownFault, LockedSource, Patch, Route, Script, Source,
    UrlText, Variables,
};

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArtifactKind {
    #[default]
    Wheel,
    /// A .tar.gz of what the steps install.
    Archive,
}

impl std::fmt::Display for ArtifactKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(if *self == Self::Wheel {
            "wheel"
        } else {
            "archive"
        })
    }
}

/// A test that needs no card.
#[derive(Clone, Serialize, Deserialize)]
pub struct OwnCheck {
    pub name: String,
    pub run: String,
}

/// Tests that need more than the recipe's own files. They follow its card test.
#[derive(Clone, Serialize, Deserialize)]
pub struct Suite {
    /// None is the package's own.
    pub source: Option<Source>,
    pub python_packages: Vec<UrlText>,
    pub run: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub version: Option<String>,
    pub description: String,
    /// The file, if there is one.
    pub text: Option<String>,
    /// Where that is, if it was given by its path.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    pub source: Source,
    /// For a rebuild: what the lock says of the source.
    pub locked_source: Option<LockedSource>,

    pub patches: Vec<Patch>,
    /// Whether the source has the extra sources and patches in it already, as a bundle's has.
    pub is_patched: bool,
    pub os_packages: Vec<String>,
    pub python_packages: Vec<UrlText>,
    pub scripts: Vec<Script>,
    pub env: Variables,
    /// Lines of one shell script. With none, the project's own build is run.
    pub steps: Vec<String>,
    /// For the project's own build, or for steps that ask for them.
    pub args: Vec<String>,
    /// None leaves the choice to dcuforge.
    pub route: Option<Route>,
    /// In force from the start.
    pub fixes: BTreeSet<Fix>,
    pub expects_gpu_code: bool,
    pub imports: Vec<String>,
    pub card_test: Vec<String>,
    pub suite: Option<Suite>,
    /// The package's own, of which the emulator only warns.
    #[serde(default)]
    pub known_faults: Vec<KnownFault>,
    pub checks: Vec<OwnCheck>,
    pub artifact: ArtifactKind,
    pub extra_sources: Vec<ExtraSource>,
    /// Names or absolute paths; after `in_build_order`, names alone.
    pub needs: Vec<String>,
    /// Whether the artifact is the same for every card.
    pub ignores_targets: bool,
    /// Whether it is built only because another recipe needs it.
    pub is_only_needed: bool,

    /// The name that a bare source gives its package.
    #[serde(skip)]
    pub package: Option<String>,
}

/// A bash array of `args`, for a recipe's own steps.
pub const ARGS_VARIABLE: &str = "DCUFORGE_ARGS";

/// Whether `args` would reach a recipe with these steps.
pub fn takes_args(steps: &[String]) -> bool {
    steps.is_empty() || steps.iter().any(|step| step.contains(ARGS_VARIABLE))
}

fn adding(compiler: Compiler, add: Vec<String>) -> Fix {
    Fix::Flags(FlagChange {
        compiler,
        add,
        ..FlagChange::default()
    })
}

impl Recipe {
    pub fn bare(name: String, source: Source) -> Self {
        Self {
            name,
            version: None,
            description: String::new(),
            text: None,
            file: None,
            source,
            locked_source: None,

            patches: Vec::new(),
            is_patched: false,
            os_packages: Vec::new(),
            python_packages: Vec::new(),
            scripts: Vec::new(),
            env: Variables::default(),
            steps: Vec::new(),
            args: Vec::new(),
            route: None,
            fixes: BTreeSet::new(),
            expects_gpu_code: true,
            imports: Vec::new(),
            card_test: Vec::new(),
            suite: None,
            known_faults: Vec::new(),
            checks: Vec::new(),
            artifact: ArtifactKind::Wheel,
            extra_sources: Vec::new(),
            needs: Vec::new(),
            ignores_targets: false,
            is_only_needed: false,

            package: None,
        }
    }

    /// For messages. A bare source's own name is its folder's, which is often `ops` or `csrc`.
    pub fn shown_name(&self) -> &str {
        self.package.as_deref().unwrap_or(&self.name)
    }

    /// An archive with no kernels may have nothing to do with one.
    pub fn is_for_a_card(&self) -> bool {
        !self.is_archive() || self.expects_gpu_code
    }

    pub fn has_card_test(&self) -> bool {
        !self.card_test.is_empty() || self.suite.is_some()
    }

    /// In place of all its card tests, a line of bash that runs in the source's folder.
    pub fn test_by(&mut self, command: &str) {
        self.card_test = vec!["cd \"$DCUFORGE_SOURCE\"".into(), command.into()];
        self.suite = None;
    }

    /// What the user adds to each of a compiler's compiles.
    pub fn flags_for(&self, compiler: Compiler) -> &[String] {
        let own = self.fixes.iter().find_map(|fix| match fix {
            Fix::Flags(change) if *fix == adding(compiler, change.add.clone()) => {
                Some(&change.add[..])
            }
            _ => None,
        });
        own.unwrap_or_default()
    }

    /// They go after those that it has, and so win.
    pub fn add_flags(&mut self, compiler: Compiler, flags: &[String]) {
        if !flags.is_empty() {
            let earlier = self.flags_for(compiler).to_vec();
            self.fixes.remove(&adding(compiler, earlier.clone()));
            self.fixes
                .insert(adding(compiler, [&earlier, flags].concat()));
        }
    }

    pub fn add_packages_of(&mut self, other: &Self) {
        fn add_new<T: Clone + PartialEq>(own: &mut Vec<T>, more: &[T]) {
            let new: Vec<_> = more
                .iter()
                .filter(|package| !own.contains(package))
                .cloned()
                .collect();
            own.extend(new);
        }
        add_new(&mut self.os_packages, &other.os_packages);
        add_new(&mut self.python_packages, &other.python_packages);
    }

    pub fn has_scripts_in_source(&self) -> bool {
        self.scripts
            .iter()
            .flat_map(|script| script.first())
            .any(|path| !path.starts_with('/'))
    }

    pub fn is_archive(&self) -> bool {
        self.artifact == ArtifactKind::Archive
    }
}
