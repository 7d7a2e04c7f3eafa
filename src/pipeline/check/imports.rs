//! The check `import`: a wheel's modules are imported, after torch.

use crate::artifact::Inspection;
use crate::error::Result;
use crate::model::{Check, Verdict};
use crate::sandbox::Command;
use crate::toolchain::Workspace;
use serde::Deserialize;

/// What python/load_libraries.py found.
#[derive(Deserialize)]
pub struct Imports {
    result: Verdict,
    detail: String,
    /// Python's own account of a failure.
    pub traceback: String,
}

impl Imports {
    /// The arguments that make that program import modules. `named` are a recipe's, and take the
    /// place of the wheel's.
    pub fn arguments(inspection: &Inspection, named: &[String]) -> Vec<String> {
        let (required, others) = match named {
            [] => (
                inspection.modules.with_compiled_code(),
                inspection.modules.in_python_alone(),
            ),
            _ => (named.to_vec(), Vec::new()),
        };
        let required = required.into_iter().map(|name| format!("--import={name}"));
        required
            .chain(others.into_iter().map(|name| format!("--try={name}")))
            .collect()
    }

    /// After a run with such arguments. The check `load` shares that run, since torch takes seconds
    /// to import.
    pub fn found_in(workspace: &Workspace) -> Result<Self> {
        let read = Command::new(["cat", &workspace.sandbox.path("imports.json")])
            .in_env(&workspace.survey.env);
        workspace.ask(&read, "import the modules")
    }

    pub fn check(&self) -> Check {
        Check {
            name: "import".into(),
            result: self.result,
            detail: self.detail.clone(),
        }
    }
}
