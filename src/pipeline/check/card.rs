//! Whether a recipe's card test can run here. The test and the caches of its result ask the same
//! question.

use crate::artifact;
use crate::emulation::Emulation;
use crate::error::Result;
use crate::gpu::{self, Devices};
use crate::model::{Recipe, Target};
use crate::pipeline::options::Options;
use crate::sandbox::Engine;
use crate::system::folders;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Serialize)]
pub enum NoCard {
    RemoteEngine,
    NoneHere,
    TurnedOff,
    NoTest,
    Emulated,
    OtherTarget,
}

impl std::fmt::Display for NoCard {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::RemoteEngine => "the engine is on another machine",
            Self::NoneHere => "this host has none",
            Self::TurnedOff => "--no-card-test",
            Self::NoTest => "the recipe has no card test",
            Self::Emulated => "--emulate",
            Self::OtherTarget => "this host's is of another target",
        })
    }
}

#[derive(Serialize)]
pub struct Cards {
    #[serde(skip)]
    pub devices: Devices,
    /// Those of the host's cards that the artifact may run on. Never empty.
    pub targets: BTreeSet<String>,
}

/// Stands for a card that no table knows, or that only its device nodes tell of.
const UNKNOWN: &str = "unknown";

pub fn cards_for(
    recipe: &Recipe,
    engine: &dyn Engine,
    options: &Options,
) -> Result<std::result::Result<Cards, NoCard>> {
    let devices = match Devices::find(&folders::host_root()) {
        _ if options.emulation.is_some() => return Ok(Err(NoCard::Emulated)),
        _ if !engine.is_local() => return Ok(Err(NoCard::RemoteEngine)),
        None => return Ok(Err(NoCard::NoneHere)),
        Some(_) if !options.card_test => return Ok(Err(NoCard::TurnedOff)),
        Some(_) if !recipe.has_card_test() => return Ok(Err(NoCard::NoTest)),
        Some(devices) => devices,
    };
    let suits = |card: &Target| {
        let runs_on_it = |target: &Target| artifact::runs_on(&target.id, card.processor());
        options.targets.is_empty() || options.targets.iter().any(runs_on_it)
    };
    let found = gpu::detect(&folders::host_root())?;
    let mut targets = BTreeSet::new();
    if found.is_empty() {
        targets.insert(UNKNOWN.into());
    }
    for card in &found {
        match &card.target {
            Some(target) if !suits(target) => continue,
            Some(target) => targets.insert(target.id.clone()),
            None => targets.insert(UNKNOWN.into()),
        };
    }
    if targets.is_empty() {
        return Ok(Err(NoCard::OtherTarget));
    }
    Ok(Ok(Cards { devices, targets }))
}

/// The targets of the cards on which the recipe's test runs here. Empty if it cannot run.
pub fn card_targets(recipe: &Recipe, engine: &dyn Engine, options: &Options) -> BTreeSet<String> {
    match cards_for(recipe, engine, options) {
        Ok(Ok(cards)) => cards.targets,
        _ => BTreeSet::new(),
    }
}

/// The emulated card of a recipe's tests, if they are to have one.
pub fn emulation_for<'a>(recipe: &Recipe, options: &'a Options) -> Option<&'a Emulation> {
    let has_use = recipe.is_for_a_card() || recipe.has_card_test();
    options
        .emulation
        .as_ref()
        .filter(|_| options.card_test && has_use)
}
