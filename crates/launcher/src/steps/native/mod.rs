//! For projects that install programs and libraries into a prefix, and make no wheel.

pub mod build;
pub mod cmake;
pub mod collect;
mod needs;

use anyhow::{Context, Result};

fn variable(name: &str) -> Result<String> {
    std::env::var(name).with_context(|| format!("a build's steps need the variable {name}"))
}
