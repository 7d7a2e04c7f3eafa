//! The compiler names hipify's copies. The user knows only the originals.

use super::Compiler;
use crate::model::Finding;

impl Compiler<'_> {
    /// If the toolchain does not answer, the compiler's words stand.
    pub fn as_users(&self, findings: &mut [&mut Finding]) {
        let in_files = findings
            .iter_mut()
            .filter(|finding| !finding.include_chain.is_empty());
        let mut texts: Vec<_> = in_files
            .flat_map(|it| it.include_chain.iter_mut().chain([&mut it.message]))
            .collect();
        if texts.is_empty() || self.settings.is_archive {
            return;
        }
        let command = self
            .workspace
            .launcher("as-users")
            .args(texts.iter().map(|it| it.as_str()));
        let answers: Vec<String> = self
            .workspace
            .ask(&command, "name the user's files")
            .unwrap_or_default();
        texts
            .iter_mut()
            .zip(answers)
            .for_each(|(text, answer)| **text = answer);
    }
}
