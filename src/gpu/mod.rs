//! Cards, their gfx targets, and the devices of this host.

mod cards;
mod detect;
mod devices;

pub use cards::{Cards, Target, cards};
pub use detect::{Found, detect};
pub use devices::Devices;
