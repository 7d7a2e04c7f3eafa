//! The card, its driver, its device nodes and the driver's user space.

use super::Item;
use crate::error::Result;
use crate::gpu::{self, Cards, Devices, Found};
use rustix::fs::{Access, access};
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const INSTALL_HYGON: &str = "install Hygon's driver package (`sudo ./rock-*.run`), then reboot";

pub struct Host<'a> {
    root: &'a Path,
    found: &'a [Found],
    /// The table's rows for the cards that were found; for an unknown card, a row of its maker.
    pub rows: Vec<Cards>,
}

impl<'a> Host<'a> {
    pub fn new(root: &'a Path, found: &'a [Found]) -> Result<Self> {
        let is_for =
            |row: &Cards, card: &Found| match (&card.target, &card.pci, &row.maker.pci_vendor) {
                (Some(target), ..) if target.vendor.is_some() => {
                    target.id == row.target && target.vendor == row.maker.vendor
                }
                (_, Some(pci), Some(vendor)) => pci.starts_with(vendor) && row.oldest_dtk.is_none(),
                _ => false,
            };
        let rows = gpu::cards()?
            .into_iter()
            .filter(|row| found.iter().any(|card| is_for(row, card)))
            .collect();
        Ok(Self { root, found, rows })
    }

    fn is_hygon(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.maker.vendor.as_deref() == Some("hygon"))
    }

    /// The loaded module's name, and its version if it states one.
    pub fn driver(&self) -> Option<(&str, Option<String>)> {
        let folder = |name: &str| self.root.join("sys/module").join(name);
        let name = self
            .rows
            .iter()
            .flat_map(|row| &row.maker.modules)
            .find(|name| folder(name).is_dir())?;
        Some((
            name,
            std::fs::read_to_string(folder(name).join("version"))
                .ok()
                .map(|it| it.trim().into()),
        ))
    }

    pub fn checks(&self) -> Vec<Item> {
        if self.found.is_empty() {
            let fix =
                "a build needs none: name one, as in `dcuforge build torch-scatter --gpu Z100L`";
            return vec![Item::warn("card", "this host has none", fix)];
        }
        let mut items = self.cards();
        items.extend([self.driver_check(), self.nodes()]);
        items.extend(self.is_hygon().then(|| self.hyhal()));
        items
    }

    fn cards(&self) -> Vec<Item> {
        let mut counts: BTreeMap<_, u32> = BTreeMap::new();
        for card in self.found {
            let name = card
                .target
                .as_ref()
                .map(ToString::to_string)
                .ok_or(card.pci.clone().unwrap_or_default());
            *counts.entry(name).or_default() += 1;
        }
        let item = |(name, count)| match name {
            Ok(name) => Item::pass("card", format!("{count} × {name}")),
            Err(pci) => Item::warn(
                "card",
                format!("{count} × a card whose PCI id {pci} is in no table"),
                "`rocminfo | grep amdhsa` shows its target; pass that with --arch",
            ),
        };
        counts.into_iter().map(item).collect()
    }

    fn driver_check(&self) -> Item {
        if let Some((name, version)) = self.driver() {
            return Item::pass(
                "driver",
                format!(
                    "{name} {}",
                    version.as_deref().unwrap_or("of an unstated version")
                ),
            );
        }
        // A container may be shown the device and not the module.
        if Devices::find(self.root).is_some() {
            return Item::pass(
                "driver",
                "it provides /dev/kfd; its version is not shown here",
            );
        }
        let modules = self
            .rows
            .first()
            .map(|row| row.maker.modules.clone())
            .unwrap_or_default();
        let load = modules
            .iter()
            .map(|name| format!("sudo modprobe {name}"))
            .collect::<Vec<_>>()
            .join(" || ");
        let install = if self.is_hygon() {
            INSTALL_HYGON
        } else {
            "install your distribution's amdgpu module"
        };
        Item::fail(
            "driver",
            "its kernel module is not loaded",
            format!("`{load}`; if there is none, {install}"),
        )
    }

    fn nodes(&self) -> Item {
        let nodes = Devices::find(self.root)
            .map(|devices| devices.nodes)
            .unwrap_or_default();
        let wanted = [
            Some("/dev/kfd"),
            self.is_hygon().then_some("/dev/mkfd"),
            Some("/dev/dri/renderD"),
        ];
        let is_missing = |start: &&str| !nodes.iter().any(|node| node.inside.starts_with(start));
        if let Some(missing) = wanted.into_iter().flatten().find(is_missing) {
            let flags = format!(
                "--device=/dev/kfd --device=/dev/dri{}",
                if self.is_hygon() {
                    " --device=/dev/mkfd"
                } else {
                    ""
                }
            );
            let fix = format!(
                "load the driver; in a container, start that with `{flags}`; in Slurm, add \
                 `--gres=dcu:1`"
            );
            return Item::fail("devices", format!("{missing} is missing"), fix);
        }
        let mut used = nodes
            .iter()
            .filter(|node| !node.inside.starts_with("/dev/dri/card"));
        let Some(closed) =
            used.find(|node| access(&node.on_host, Access::READ_OK | Access::WRITE_OK).is_err())
        else {
            return Item::pass("devices", format!("{} nodes, open to you", nodes.len()));
        };
        let fix = match closed
            .on_host
            .metadata()
            .map(|it| (it.gid(), it.mode() & 0o060))
        {
            Ok((group @ 1.., 0o060)) => format!(
                "`sudo usermod -aG {} $USER`, then log in again",
                group_name(group)
            ),
            _ => {
                format!(
                    "`sudo chgrp video {0} && sudo chmod g+rw {0} && sudo usermod -aG video $USER`",
                    closed.inside
                )
            }
        };
        Item::fail(
            "devices",
            format!("you may not open {}", closed.inside),
            fix,
        )
    }

    fn hyhal(&self) -> Item {
        match Devices::hyhal(self.root) {
            Some(folder) => Item::pass("hyhal", folder.display().to_string()),
            None => Item::fail(
                "hyhal",
                "/opt/hyhal is missing; DTK 23.10 and later need it to use a card",
                format!(
                    "in a container, start that with `-v /opt/hyhal:/opt/hyhal:ro`; otherwise \
                     {INSTALL_HYGON}"
                ),
            ),
        }
    }
}

fn group_name(id: u32) -> String {
    let entry = crate::system::process::ask("getent", &["group", &id.to_string()]);
    entry
        .and_then(|line| Some(line.split_once(':')?.0.to_string()))
        .unwrap_or_else(|| id.to_string())
}
