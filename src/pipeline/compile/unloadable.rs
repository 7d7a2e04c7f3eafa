//! Libraries that the check `load` would refuse, where other flags can mend that. The audit sees
//! them in time.

use crate::artifact::Inspection;
use crate::error::Result;
use crate::model::Shortfall;
use crate::pipeline::prepare::Prepared;
use crate::sandbox::Command;

/// From this release on, glibc loads no library that asks for an executable stack.
const STRICT_GLIBC: (u32, u32) = (2, 41);

/// A torch that a new clang has built has the new name itself.
fn is_in_torch(symbol: &str, prepared: &Prepared) -> Result<bool> {
    let workspace = &prepared.workspace;
    let search = Command::script(r#"grep -qF -- "$0" "$1"/lib/lib*.so"#)
        .args([symbol, prepared.facts.fingerprint.torch_folder()])
        .in_env(&workspace.survey.env);
    Ok(workspace.run(&search, |_| Ok(()))?.code == 0)
}

pub(super) fn find(inspection: &Inspection, prepared: &Prepared) -> Result<Option<Shortfall>> {
    for library in inspection
        .libraries
        .iter()
        .filter(|library| library.path.ends_with(".so"))
    {
        if library.has_executable_stack && prepared.facts.fingerprint.has_glibc(STRICT_GLIBC) {
            return Ok(Some(Shortfall::of_stack(&library.path)));
        }
        if let Some(symbol) = &library.newly_mangled
            && !is_in_torch(symbol, prepared)?
        {
            return Ok(Some(Shortfall::of_mangling(&library.path, symbol)));
        }
    }
    Ok(None)
}
