//! Carries out dcuforge's plan inside a toolchain. main.rs lists the subcommands.

pub mod pool;
pub mod python_regex;
pub mod steps;
pub mod work;
