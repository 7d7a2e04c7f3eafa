//! What a memory instruction moves, and where.

#[derive(Clone, Copy, PartialEq)]
pub enum MemoryPath {
    Scalar,
    Lds,
    /// The global data share.
    Gds,
    /// Each address tells whether it is global, LDS or scratch.
    Flat,
    Scratch,
    Global,
    FlatToLds,
    Buffer,
    BufferToLds,
}

/// The operation of an atomic.
#[derive(Clone, Copy, PartialEq)]
pub enum Update {
    Swap,
    /// The new value comes first, and the expected one second.
    CompareAndSwap,
    /// LDS has them the other way round.
    CompareAndStore,
    Add,
    Subtract,
    SubtractFrom,
    SignedMinimum,
    Minimum,
    SignedMaximum,
    Maximum,
    And,
    Or,
    Xor,
    MaskedOr,
    Increment,
    Decrement,
    FloatAdd,
    FloatMinimum,
    FloatMaximum,
}

impl Update {
    /// `suffix` is the mnemonic's last word, such as `i32`.
    pub fn named(operation: &str, suffix: &str) -> Option<Self> {
        let is_float = matches!(suffix, "f32" | "f64");
        let is_signed = matches!(suffix, "i32" | "i64");
        Some(match operation {
            "add" if is_float => Self::FloatAdd,
            "min" if is_float => Self::FloatMinimum,
            "max" if is_float => Self::FloatMaximum,
            _ if is_float => return None,
            "min" if is_signed => Self::SignedMinimum,
            "max" if is_signed => Self::SignedMaximum,
            "swap" | "wrxchg" => Self::Swap,
            "cmpswap" => Self::CompareAndSwap,
            "cmpst" => Self::CompareAndStore,
            "add" => Self::Add,
            "sub" => Self::Subtract,
            "rsub" => Self::SubtractFrom,
            "smin" => Self::SignedMinimum,
            "smax" => Self::SignedMaximum,
            "min" | "umin" => Self::Minimum,
            "max" | "umax" => Self::Maximum,
            "and" => Self::And,
            "or" => Self::Or,
            "xor" => Self::Xor,
            "mskor" => Self::MaskedOr,
            "inc" => Self::Increment,
            "dec" => Self::Decrement,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Direction {
    #[default]
    Load,
    Store,
    Atomic(Update),
}

#[derive(Clone, Copy, Default)]
pub struct Access {
    pub direction: Direction,
    /// For each lane and address.
    pub bytes: u8,
    pub is_signed: bool,
    /// The shift of the half of a register that is meant, if only a half is.
    pub half: Option<u8>,
    /// Whether an atomic gives the old value. The same bit, glc, takes a load past the first cache.
    pub returns: bool,
    /// For an LDS instruction with two offsets: the elements that they count in.
    pub stride: u8,
    /// The first of the four registers that describe a buffer.
    pub descriptor: u16,
    pub has_index: bool,
    pub has_offset: bool,
}

impl Access {
    pub fn verb(&self) -> &'static str {
        if self.direction == Direction::Load {
            "read"
        } else {
            "write"
        }
    }
}

/// The bytes that a word of a mnemonic stands for, and whether they are signed.
fn size_in(word: &str) -> Option<(u8, bool)> {
    Some(match word {
        "byte" | "ubyte" | "b8" | "u8" => (1, false),
        "sbyte" | "i8" => (1, true),
        "short" | "ushort" | "b16" | "u16" => (2, false),
        "sshort" | "i16" => (2, true),
        "dwordx2" | "x2" | "b64" | "u64" | "i64" | "f64" => (8, false),
        "dwordx3" | "b96" => (12, false),
        "dwordx4" | "b128" => (16, false),
        "dwordx8" => (32, false),
        "dwordx16" => (64, false),
        _ => return None,
    })
}

/// What an instruction moves is spelt out in its mnemonic.
pub fn access_of(mnemonic: &str, descriptor: u16) -> Option<Access> {
    let words: Vec<_> = mnemonic.split('_').collect();
    let has = |word| words.contains(&word);
    let is_other_format = has("format") && (has("store") || has("d16"));
    if is_other_format || ["src2", "addtid", "lds"].into_iter().any(has) {
        return None;
    }
    let (operation, stride) = match words[1] {
        paired if paired.ends_with("2st64") => (paired.trim_end_matches("2st64"), 64),
        paired if paired.ends_with('2') => (paired.trim_end_matches('2'), 1),
        "atomic" => (words[2], 0),
        single => (single, 0),
    };
    let direction = match operation {
        "load" | "read" => Direction::Load,
        "store" | "write" => Direction::Store,
        _ => Direction::Atomic(Update::named(operation, words[words.len() - 1])?),
    };
    let (bytes, is_signed) = words
        .iter()
        .find_map(|word| size_in(word))
        .unwrap_or((4, false));
    let half = has("d16").then_some(if has("hi") { 16 } else { 0 });
    Some(Access {
        direction,
        bytes,
        is_signed,
        half,
        returns: has("rtn"),
        stride,
        descriptor,
        ..Access::default()
    })
}
