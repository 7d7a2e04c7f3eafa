//! Turns cells into job arrays: one for each recipe, step and request, cut to the size that Slurm
//! allows.

use super::SlurmSettings;
use super::job_file::Step;
use crate::runner::Plan;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Array {
    #[serde(skip)]
    pub step: Step,
    pub recipe: String,
    pub is_card_test: bool,
    /// Arguments for sbatch.
    pub request: Vec<String>,
    /// Places in the plan.
    pub cells: Vec<usize>,
}

/// Each comes after those that it has to wait for.
pub fn arrays(plan: &Plan, settings: &SlurmSettings, cells: &[usize], size: usize) -> Vec<Array> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &index in cells {
        let cell = &plan.cells[index];
        let steps = if settings.tests_on_card(plan, cell) {
            &[Step::BuildForTest, Step::CardTest][..]
        } else {
            &[Step::Build]
        };
        for &step in steps {
            groups
                .entry((
                    cell.recipe,
                    step,
                    settings.request(step, plan.targets(cell)),
                ))
                .or_default()
                .push(index);
        }
    }
    let mut arrays = Vec::new();
    for ((recipe, step, request), cells) in groups {
        arrays.extend(cells.chunks(size.max(1)).map(|cells| Array {
            step,
            recipe: plan.labels[recipe].clone(),
            is_card_test: step == Step::CardTest,
            request: request.clone(),
            cells: cells.to_vec(),
        }));
    }
    arrays
}
