//! What a build says of an archive of rocBLAS's kernels.

use crate::artifact::{Inspection, KernelLibrary};
use crate::model::{Report, Target};

/// Tells which kernels each target got, and how librocblas is led to them.
pub fn report_rocblas_kernels(inspection: &Inspection, targets: &[Target], report: &mut Report) {
    let Some(library) = inspection
        .rocblas
        .as_ref()
        .filter(|it| it.origins.is_some())
    else {
        return;
    };
    for target in targets {
        report.checks.push(library.judge(target).0);
    }
    report.exports.insert(
        KernelLibrary::VARIABLE.into(),
        KernelLibrary::IN_ARCHIVE.into(),
    );
}
