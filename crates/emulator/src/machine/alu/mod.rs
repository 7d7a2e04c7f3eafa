//! What the scalar and vector instructions do, after chapter 12 of the Vega 7 nm manual.
//!
//! Most are a function of one lane. `vector!` runs that on all 64, with the modifiers and under
//! EXEC.

mod carry;
mod compare;
mod control;
mod convert;
mod cross_lane;
mod dpp;
mod float;
mod integer;
mod operands;
mod packed;
mod rounding;
mod scalar;

pub use cross_lane::bind_shuffle;
pub use rounding::run_if_directed;

use crate::isa::{Encoding, Instruction};
use crate::machine::context::Handler;

pub fn bind(instruction: &Instruction) -> Option<Handler> {
    let name = instruction.mnemonic;
    let modifiers = &instruction.modifiers;
    if modifiers
        .dpp
        .is_some_and(|dpp| !dpp::is_control(dpp.control))
    {
        return None;
    }
    match instruction.encoding {
        Encoding::Vopc => compare::bind(name),
        Encoding::Vop3p => packed::bind(name, modifiers.clamps),
        _ if instruction.is_vector_arithmetic() => {
            let of_integers = if modifiers.clamps {
                integer::bind_saturating(name)
            } else {
                integer::bind(name)
            };
            let families = [float::bind, convert::bind, carry::bind, cross_lane::bind];
            of_integers.or_else(|| families.iter().find_map(|bind| bind(name)))
        }
        _ => scalar::bind(name).or_else(|| control::bind(name)),
    }
}
