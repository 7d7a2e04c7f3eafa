//! What a build says and sets for an archive of rocBLAS's kernels.

use crate::artifact::{Inspection, KernelLibrary};
use crate::error::Result;
use crate::model::{Report, Target};
use crate::sandbox::Command;
use crate::toolchain::Workspace;

/// Tells which kernels each target got, and how librocblas is led to them.
pub(super) fn report_kernels(inspection: &Inspection, targets: &[Target], report: &mut Report) {
    let Some(library) = inspection
        .rocblas
        .as_ref()
        .filter(|library| library.origins.is_some())
    else {
        return;
    };
    report
        .checks
        .extend(targets.iter().map(|target| library.judge(target).0));
    report.exports.insert(
        KernelLibrary::VARIABLE.into(),
        KernelLibrary::IN_ARCHIVE.into(),
    );
}

/// If the needed archives have such kernels, every later command uses them.
pub(super) fn use_needed_kernels(workspace: &mut Workspace) -> Result<()> {
    let folder = workspace
        .sandbox
        .path(&format!("needs/{}", KernelLibrary::IN_ARCHIVE));
    let look = Command::new([
        "test",
        "-f",
        &format!("{folder}/{}", KernelLibrary::ORIGINS),
    ]);
    if workspace
        .run(&look.in_env(&workspace.survey.env), |_| Ok(()))?
        .code
        == 0
    {
        workspace
            .survey
            .env
            .insert(KernelLibrary::VARIABLE.into(), folder);
    }
    Ok(())
}
