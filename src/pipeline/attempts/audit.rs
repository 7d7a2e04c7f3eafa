//! Whether an attempt that ended well left the GPU code that is expected.

use super::Loop;
use crate::artifact::{self, Inspection};
use crate::error::Result;
use crate::model::{Report, Verdict};
use crate::pipeline::logs::Log;
use crate::pipeline::output::Output;
use crate::pipeline::scan;

impl Loop<'_> {
    /// Missing GPU code goes to the log as an error, so that it is diagnosed and repaired like one.
    pub(super) fn audited_output(
        &self,
        has_compiled: bool,
        log: &mut Log,
        report: &mut Report,
    ) -> Result<Option<(Output, Inspection)>> {
        let (output, inspection) = self.job.collect(&self.prepared.workspace)?;
        if !self.job.recipe.expects_gpu_code {
            return Ok(Some((output, inspection)));
        }
        let targets = &self.job.builder.options.targets;
        let mut check = artifact::gpu_code(&inspection, targets);
        let lacking = format!("no GPU code for {}", targets.first().map_or("", |target| &target.id));
        if check.result != Verdict::Fail && !has_compiled && self.job.is_ordinary() {
            (check.result, check.detail) =
                (Verdict::Fail, format!("{lacking} was compiled: setup.py packed a prebuilt library"));
        }
        report.checks.push(check.clone());
        if check.result != Verdict::Fail {
            return Ok(Some((output, inspection)));
        }
        log.write(&format!("error: {}", check.detail))?;
        if !has_compiled || inspection.libraries.iter().all(|library| library.code_objects.is_empty()) {
            for switch in scan::switches(&self.job.folder_in(&self.prepared.tree)) {
                log.write(&format!("error: {lacking} so far; setup.py {switch}"))?;
            }
        }
        Ok(None)
    }
}
