//! Whether the rocBLAS of this host has kernels for its cards.

use super::Item;
use crate::artifact::KernelLibrary;
use crate::model::Target;
use crate::system::variable;
use crate::toolchain;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// These only warn: a toolchain's image has a rocBLAS of its own.
pub fn checks<'a>(host_root: &Path, cards: impl Iterator<Item = &'a Target>) -> Vec<Item> {
    let cards: BTreeMap<_, _> = cards.map(|card| (card.processor(), card)).collect();
    let named = variable(KernelLibrary::VARIABLE).map(PathBuf::from);
    let usual = ["opt/dtk", "opt/rocm", "usr"].map(|root| host_root.join(root));
    let mut roots = named
        .into_iter()
        .chain(toolchain::host_root())
        .chain(usual)
        .filter(|_| !cards.is_empty());
    let Some(library) = roots.find_map(|root| KernelLibrary::find(&root)) else {
        return Vec::new();
    };
    let item = |card: &&Target| {
        let (check, cure) = library.judge(card);
        let detail = format!("{} ({})", check.detail, library.folder.display());
        cure.map_or(Item::pass("rocblas", &detail), |cure| {
            Item::warn("rocblas", &detail, cure)
        })
    };
    cards.values().map(item).collect()
}
