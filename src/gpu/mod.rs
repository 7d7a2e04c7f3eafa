//! Cards, their gfx targets, and the devices of this host.

mod cards;
mod detect;
mod devices;

pub use cards::{Cards, cards, has_64_lanes, relatives, target_of_card};
pub use detect::{Found, detect};
pub use devices::Devices;
