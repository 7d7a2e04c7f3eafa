//! Builds PyTorch extensions for Hygon DCUs and AMD GPUs. The interface is the command line: see
//! the README.

mod artifact;
mod attempts;
mod cli;
mod cluster;
mod commands;
mod compile;
mod data;
mod diagnose;
mod doctor;
mod emulation;
mod error;
mod gpu;
mod install;
mod model;
mod offline;
mod pipeline;
mod progress;
mod recipe;
mod redaction;
mod repair;
mod request;
mod rules;
mod runner;
mod sandbox;
mod source;
mod system;
mod toml_file;
mod toolchain;
mod versions;
mod wheelhouse;

pub use cli::run;
