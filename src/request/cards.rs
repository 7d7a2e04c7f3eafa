//! Which targets to build for.

use crate::error::{Error, Result};
use crate::gpu;
use crate::model::Target;
use crate::system::folders;

/// An entry of `arches` may be a list, as PYTORCH_ROCM_ARCH has it.
pub fn named(cards: &[String], arches: &[String]) -> Result<Vec<Target>> {
    let cards = cards.iter().map(|name| gpu::target_of_card(name));
    let arches = arches
        .iter()
        .flat_map(|list| list.split(';'))
        .map(Target::of_arch);
    cards
        .chain(arches)
        .collect::<Result<_>>()
        .map(Target::each_once)
}

pub fn detected() -> Result<Vec<Target>> {
    let hint = "add --gpu Z100L or --arch gfx906, say. `dcuforge list cards` shows all.";
    let found = gpu::detect(&folders::host_root())?;
    if found.is_empty() {
        return Err(Error::usage("no card was named, and this host has none").hint(hint));
    }
    let known = found.into_iter().map(|card| {
        let pci = card.pci.unwrap_or_default();
        card.target.ok_or_else(|| {
            Error::usage(format!("this host's card ({pci}) is in no table")).hint(hint)
        })
    });
    known.collect::<Result<_>>().map(Target::each_once)
}
