//! What the object cache and the precompiled headers both rest on: a store, and what tells whether
//! an entry still holds.

pub mod disk;
pub mod inputs;
pub mod shared;
pub mod store;
pub mod watch;
