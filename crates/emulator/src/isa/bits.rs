//! Fields of a word.

/// The bits from `high` down to `low`.
pub fn bits(word: u32, high: u32, low: u32) -> u32 {
    word >> low & (u32::MAX >> (31 - (high - low)))
}

pub fn bit(word: u32, at: u32) -> bool {
    word >> at & 1 == 1
}
