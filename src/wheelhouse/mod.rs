//! What many builds in one folder end with: a report for people, one for CI, and indexes for pip.

mod index;
mod pages;

pub use index::{Index, write_index};
pub use pages::Pages;

use crate::error::Result;
use crate::runner::{Plan, Record};

/// The indexes of the wheels among the results, and of those that were there before.
pub fn write_indexes(plan: &Plan, records: &[Record]) -> Result<Vec<Index>> {
    let has_wheel = records
        .iter()
        .flat_map(|it| &it.report.artifacts)
        .any(|it| it.path.ends_with(".whl"));
    // An index's name says if its wheels are compile-only.
    if has_wheel {
        write_index(&plan.options.out, true)
    } else {
        Ok(Vec::new())
    }
}
