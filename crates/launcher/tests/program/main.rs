//! The launcher as a program, in front of the real g++ and clang.

#[path = "../../src/tests/folder.rs"]
mod folder;
mod precompiled;
mod records;
mod sandbox;
mod stale;
mod translation;
