//! Whether a recipe's card test can run here. The test and the caches of its result ask the same question.

use super::Builder;
use crate::artifact;
use crate::emulation::Emulation;
use crate::error::Result;
use crate::gpu::{self, Devices};
use crate::model::{Recipe, Target};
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

impl Builder<'_> {
    pub(super) fn cards_for(&self, recipe: &Recipe) -> Result<std::result::Result<Cards, NoCard>> {
        let devices = match Devices::find(&folders::host_root()) {
            _ if self.options.emulation.is_some() => return Ok(Err(NoCard::Emulated)),
            _ if !self.engine.is_local() => return Ok(Err(NoCard::RemoteEngine)),
            None => return Ok(Err(NoCard::NoneHere)),
            Some(_) if !self.options.card_test => return Ok(Err(NoCard::TurnedOff)),
            Some(_) if !recipe.has_card_test() => return Ok(Err(NoCard::NoTest)),
            Some(devices) => devices,
        };
        let (found, built_for) = (gpu::detect(&folders::host_root())?, &self.options.targets);
        let suits = |card: &Target| {
            built_for.is_empty()
                || built_for
                    .iter()
                    .any(|target| artifact::runs_on(&target.id, card.processor()))
        };
        let suitable = found
            .iter()
            .filter(|card| card.target.as_ref().is_none_or(suits));
        let mut targets: BTreeSet<_> = suitable
            .map(|card| card.target.as_ref().map_or(UNKNOWN, |it| &it.id).into())
            .collect();
        targets.extend(found.is_empty().then(|| UNKNOWN.into()));
        Ok(if targets.is_empty() {
            Err(NoCard::OtherTarget)
        } else {
            Ok(Cards { devices, targets })
        })
    }

    /// The emulated card of a recipe's tests, if they are to have one.
    pub(super) fn emulation_for(&self, recipe: &Recipe) -> Option<&Emulation> {
        let has_use = recipe.is_for_a_card() || recipe.has_card_test();
        self.options
            .emulation
            .as_ref()
            .filter(|_| self.options.card_test && has_use)
    }

    /// The targets of the cards that the recipe's test meets here. Empty if it cannot run.
    pub fn cards_met_by(&self, recipe: &Recipe) -> BTreeSet<String> {
        self.cards_for(recipe)
            .into_iter()
            .flatten()
            .flat_map(|cards| cards.targets)
            .collect()
    }
}
