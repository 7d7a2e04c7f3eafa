//! What this host has, what it lacks, and the command that mends it.

mod card;
mod item;
mod machine;
mod programs;
mod python;
mod rocblas;
mod self_test;
mod versions;

pub use item::{Health, Item};
pub use programs::run_programs;
pub use python::look_into;
pub use self_test::self_test;

use crate::error::Result;
use crate::gpu;
use crate::sandbox::EngineName;
use crate::system::folders;
use serde::Serialize;

#[derive(Serialize)]
pub struct Card {
    name: Option<String>,
    target: Option<String>,
    pci: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Examination {
    pub cards: Vec<Card>,
    pub checks: Vec<Item>,
}

/// Looks at one engine, or at all.
pub fn examine(engine: Option<EngineName>) -> Result<Examination> {
    let root = folders::host_root();
    let found = gpu::detect(&root)?;
    let host = card::Host::new(&root, &found)?;
    let engines = machine::Engines::survey(engine)?;
    let mut checks = host.checks();
    checks.extend(engines.checks());
    checks.extend(versions::checks(&host, &engines.toolchains));
    checks.extend(rocblas::checks(
        &root,
        found.iter().filter_map(|card| card.target.as_ref()),
    ));
    checks.extend(machine::disks(engines.folders));
    checks.extend(machine::memory());
    let cards = found.iter().map(|card| Card {
        name: card.target.as_ref().and_then(|it| it.card.clone()),
        target: card.target.as_ref().map(|it| it.id.clone()),
        pci: card.pci.clone(),
    });
    Ok(Examination {
        cards: cards.collect(),
        checks,
    })
}
