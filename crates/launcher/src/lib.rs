//! Carries out dcuforge's plan inside a toolchain. docs/internals/architecture.md draws the way of
//! one compile.

mod cache;
mod command_line;
mod compilation;
mod cuda;
mod digest;
mod driver;
mod files;
mod fixes;
mod os_text;
mod paths;
mod patterns;
mod pch;
mod pool;
mod process;
mod python_regex;
mod shell;
mod steps;
mod subcommands;
mod work;

#[cfg(test)]
mod tests;

pub use subcommands::run;
