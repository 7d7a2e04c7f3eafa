//! The launcher that dcuforge carries, in front of the real g++ and clang.

#[path = "../../crates/launcher/src/tests/folder.rs"]
mod folder;
mod precompiled;
mod records;
mod sandbox;
mod stale;
