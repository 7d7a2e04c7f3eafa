//! What to compile for.

use crate::error::{Error, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Target {
    /// As hipcc takes it: `gfx906`, or `gfx90a:xnack-`.
    pub id: String,
    pub card: Option<String>,
    /// The card's maker, `hygon` or `amd`, and its own features.
    pub vendor: Option<String>,
    pub features: Vec<String>,
}

impl Target {
    pub fn each_once(mut targets: Vec<Self>) -> Vec<Self> {
        targets.sort_by(|a, b| a.id.cmp(&b.id));
        targets.dedup_by(|a, b| a.id == b.id);
        targets
    }

    pub fn of_arch(arch: &str) -> Result<Self> {
        static ID: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^gfx[0-9][0-9a-f]*(-[0-9])?(-generic)?(:(sramecc|xnack)[+-]){0,2}$")
                .expect("valid")
        });
        let id = arch.trim().to_lowercase();
        if !ID.is_match(&id) {
            return Err(Error::usage(format!("`{arch}` is not a gfx target"))
                .hint("write it as gfx906 or gfx90a:xnack-, or name the card with --gpu."));
        }
        Ok(Self {
            id,
            ..Self::default()
        })
    }

    /// The id without its features.
    pub fn processor(&self) -> &str {
        self.id.split(':').next().unwrap_or(&self.id)
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.card {
            Some(card) => write!(out, "{card} ({})", self.id),
            None => out.write_str(&self.id),
        }
    }
}
