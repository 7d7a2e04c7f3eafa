//! Which cards this host has: from the driver's topology, the PCI bus, and last from rocminfo.

use super::{Cards, cards};
use crate::error::Result;
use crate::model::Target;
use crate::system::{entries_of, process, variable};
use regex::Regex;
use std::path::{Path, PathBuf};

/// Displays, co-processors and accelerators. Hygon's CPUs have other PCI functions of that vendor.
const CARD_CLASSES: [&str; 3] = ["03", "0b40", "12"];

pub struct Found {
    /// None for a card that no table knows.
    pub target: Option<Target>,
    /// Vendor and device, as in `1d94:55b7`.
    pub pci: Option<String>,
}

fn text(path: PathBuf) -> Option<String> {
    Some(std::fs::read_to_string(path).ok()?.trim().into())
}

/// Numbered entries come in the order of their numbers.
fn entries(folder: PathBuf) -> Vec<PathBuf> {
    let mut paths: Vec<_> = entries_of(&folder).map(|it| it.path()).collect();
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    paths
}

fn gfx_name(major: u32, minor: u32, step: u32) -> String {
    format!("gfx{major}{minor:x}{step:x}")
}

struct Table(Vec<Cards>);

impl Table {
    fn of_vendor<'a>(&'a self, vendor: &'a str) -> impl Iterator<Item = &'a Cards> {
        self.0.iter().filter(move |it| {
            it.maker
                .pci_vendor
                .as_deref()
                .is_some_and(|id| id.eq_ignore_ascii_case(vendor))
        })
    }

    fn by_pci(&self, vendor: &str, device: &str) -> Option<Target> {
        self.of_vendor(vendor).find_map(|cards| {
            let (_, name) = cards
                .pci
                .iter()
                .find(|(id, _)| id.eq_ignore_ascii_case(device))?;
            Some(cards.as_target(Some(name)))
        })
    }

    fn by_version(&self, vendor: &str, version: u32) -> Option<Target> {
        let id = gfx_name(version / 10000, version / 100 % 100, version % 100);
        let listed = self.0.iter().find(|it| it.kfd_version == Some(version));
        let known = listed.or_else(|| self.of_vendor(vendor).find(|cards| cards.target == id));
        if let Some(cards) = known {
            return Some(cards.as_target(None));
        }
        // A maker that numbers some cards in its own way may do so for an unknown one too.
        if version == 0 || self.of_vendor(vendor).any(|it| it.kfd_version.is_some()) {
            return None;
        }
        Target::of_arch(&id).ok()
    }

    fn in_topology(&self, root: &Path) -> Vec<Found> {
        let of_node = |node: PathBuf| {
            let properties = text(node.join("properties"))?;
            let number = |key: &str| {
                let mut pairs = properties.lines().filter_map(|line| line.split_once(' '));
                let value = pairs
                    .find(|(name, _)| *name == key)
                    .map_or("", |(_, value)| value);
                value.trim().parse::<u32>().unwrap_or(0)
            };
            // A CPU is a node too.
            if number("simd_count") == 0 {
                return None;
            }
            let [vendor, device] =
                ["vendor_id", "device_id"].map(|key| format!("{:04x}", number(key)));
            let by_version = || self.by_version(&vendor, number("gfx_target_version"));
            let target = self.by_pci(&vendor, &device).or_else(by_version);
            Some(Found {
                target,
                pci: Some(format!("{vendor}:{device}")),
            })
        };
        entries(root.join("sys/class/kfd/kfd/topology/nodes"))
            .into_iter()
            .filter_map(of_node)
            .collect()
    }

    fn on_bus(&self, root: &Path) -> Vec<Found> {
        let of_device = |folder: PathBuf| {
            let field = |name: &str| {
                let value = text(folder.join(name))?;
                Some(value.trim_start_matches("0x").to_string())
            };
            let (vendor, device, class) = (field("vendor")?, field("device")?, field("class")?);
            let is_known_vendor = self.of_vendor(&vendor).next().is_some();
            if !is_known_vendor || !CARD_CLASSES.iter().any(|start| class.starts_with(start)) {
                return None;
            }
            Some(Found {
                target: self.by_pci(&vendor, &device),
                pci: Some(format!("{vendor}:{device}")),
            })
        };
        entries(root.join("sys/bus/pci/devices"))
            .into_iter()
            .filter_map(of_device)
            .collect()
    }

    /// An agent's own name is a code name on a DCU, so only its ISA line counts.
    fn in_rocminfo(&self, listing: &str) -> Vec<Found> {
        let isa = Regex::new(r"(?m)amdhsa--(gfx[0-9a-f]+)(:\S*)?\s*$").expect("valid");
        let of_agent = |agent: &str| {
            let id = &isa.captures(agent)?[1];
            let vendor = if agent.to_lowercase().contains("hygon") {
                "hygon"
            } else {
                "amd"
            };
            let known = self
                .0
                .iter()
                .find(|it| it.target == id && it.maker.vendor.as_deref() == Some(vendor));
            let target = match known {
                Some(cards) => Some(cards.as_target(None)),
                None => Target::of_arch(id).ok(),
            };
            Some(Found { target, pci: None })
        };
        listing.split("\nAgent ").filter_map(of_agent).collect()
    }
}

fn rocminfo(root: &Path) -> Option<String> {
    let installed = ["opt/dtk", "opt/rocm"].map(|folder| root.join(folder).join("bin/rocminfo"));
    let mut programs = process::find_program("rocminfo")
        .into_iter()
        .chain(installed);
    programs.find_map(|program| process::ask(program.to_str()?, &[]))
}

/// With this variable set, ROCm loads only code for the target that it names.
fn overridden() -> Option<Target> {
    let version = variable("HSA_OVERRIDE_GFX_VERSION")?;
    let numbers: Vec<u32> = version
        .split('.')
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    let [major, minor, step] = numbers[..] else {
        return None;
    };
    Target::of_arch(&gfx_name(major, minor, step)).ok()
}

pub fn detect(root: &Path) -> Result<Vec<Found>> {
    let table = Table(cards()?);
    let mut found = table.in_topology(root);
    if found.is_empty() {
        found = table.on_bus(root);
    }
    if found.is_empty() || found.iter().any(|card| card.target.is_none()) {
        let listed = table.in_rocminfo(&rocminfo(root).unwrap_or_default());
        if !listed.is_empty() {
            found = listed;
        }
    }
    if let Some(overriding) = overridden() {
        for target in found.iter_mut().filter_map(|card| card.target.as_mut()) {
            if target.vendor.as_deref() != Some("hygon") {
                target.id = overriding.id.clone();
            }
        }
    }
    Ok(found)
}
