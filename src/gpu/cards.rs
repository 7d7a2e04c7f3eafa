//! Card names and compile targets.

use crate::data;
use crate::error::{Error, Result};
use crate::model::Target;
use crate::toml_file::Format;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A file in cards/.
#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Maker {
    #[serde(rename = "format")]
    _format: Format,
    pub vendor: Option<String>,
    /// In hexadecimal, as lspci shows it.
    pub pci_vendor: Option<String>,
    /// The names that its kernel driver has had.
    #[serde(default)]
    pub modules: Vec<String>,
    /// By DTK release, the oldest driver that is known to serve it.
    #[serde(default)]
    pub drivers: BTreeMap<String, String>,
    card: Vec<Cards>,
}

/// The cards that share a target.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Cards {
    pub names: Vec<String>,
    pub target: String,
    pub wavefront: u32,
    /// As in `xnack-`, where they are known.
    #[serde(default)]
    features: Vec<String>,
    /// What to call each PCI device id.
    #[serde(default)]
    pub pci: BTreeMap<String, String>,
    /// What the driver reports as `gfx_target_version`, where that does not spell the target.
    pub kfd_version: Option<u32>,
    pub oldest_dtk: Option<String>,
    /// The nearest other target, whose tuned kernels suit this one.
    relative: Option<String>,
    #[serde(skip)]
    pub maker: Rc<Maker>,
}

pub fn cards() -> Result<Vec<Cards>> {
    let mut cards = Vec::new();
    for file in data::CARDS.files()?.values() {
        let mut maker: Maker = file.parse()?;
        let own = std::mem::take(&mut maker.card);
        let maker = Rc::new(maker);
        cards.extend(own.into_iter().map(|cards| Cards {
            maker: maker.clone(),
            ..cards
        }));
    }
    Ok(cards)
}

pub fn relatives() -> Result<BTreeMap<String, String>> {
    let mut relatives = BTreeMap::new();
    for cards in cards()? {
        if let Some(relative) = &cards.relative {
            let target = Target::of_arch(&cards.target)?;
            relatives.insert(target.id, Target::of_arch(relative)?.id);
        }
    }
    Ok(relatives)
}

impl Cards {
    pub(super) fn as_target(&self, card: Option<&String>) -> Target {
        Target {
            id: self.target.clone(),
            card: card.cloned(),
            vendor: self.maker.vendor.clone(),
            features: self.features.clone(),
        }
    }
}

/// People write `k100-ai`, `Hygon K100_AI` and `Radeon RX 6700 XT`.
fn comparable(name: &str) -> String {
    let makers = [
        "amd", "hygon", "海光", "dcu", "hcu", "radeon", "instinct", "rx", "pro",
    ];
    let lower = name.to_lowercase();
    let words: String = lower
        .split(|it: char| !it.is_alphanumeric())
        .filter(|word| !makers.contains(word))
        .collect();
    words.trim_start_matches("rx").to_string()
}

pub fn target_of_card(name: &str) -> Result<Target> {
    if name.to_lowercase().starts_with("gfx") {
        return Target::of_arch(name);
    }
    let cards = cards()?;
    for cards in &cards {
        let mut names = cards.names.iter();
        if let Some(card) = names.find(|it| comparable(it) == comparable(name)) {
            return Ok(cards.as_target(Some(card)));
        }
    }
    let known = cards.iter().flat_map(|cards| &cards.names);
    let error = Error::unknown("card", name, known.map(String::as_str));
    let usual = error.hint.as_deref().unwrap_or("");
    let hint = format!("{usual} For another card, give --arch gfxNNN.");
    Err(error.hint(hint))
}

/// A target that no card file lists is taken to have the wider, more dangerous wavefront.
pub fn has_64_lanes(target: &Target) -> Result<bool> {
    Ok(cards()?
        .iter()
        .find(|cards| cards.target == target.processor())
        .is_none_or(|cards| cards.wavefront == 64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_as_people_type_them() {
        for (typed, id) in [
            ("z100l", "gfx906"),
            ("Hygon DCU Z100L", "gfx906"),
            ("K100-AI", "gfx928"),
            ("k100", "gfx926"),
            ("Radeon RX 6700 XT", "gfx1031"),
            ("rx6700xt", "gfx1031"),
            ("780M", "gfx1103"),
            ("GFX90A", "gfx90a"),
        ] {
            assert_eq!(target_of_card(typed).unwrap().id, id, "{typed}");
        }
    }

    #[test]
    fn no_two_cards_share_a_name() {
        let mut names: Vec<_> = cards()
            .unwrap()
            .iter()
            .flat_map(|it| &it.names)
            .map(|name| comparable(name))
            .collect();
        names.sort();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
