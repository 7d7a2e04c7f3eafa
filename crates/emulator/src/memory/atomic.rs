//! The ways in which an atomic instruction changes a value.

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
        let (is_float, is_signed) = (
            matches!(suffix, "f32" | "f64"),
            matches!(suffix, "i32" | "i64"),
        );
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

    /// A value that is not wide has zeros above it. The result may not.
    #[inline]
    pub fn applied(self, old: u64, data: u64, second: u64, is_wide: bool) -> u64 {
        let signed = |value: &u64| {
            if is_wide {
                *value as i64
            } else {
                i64::from(*value as i32)
            }
        };
        let float = |value: u64| {
            if is_wide {
                f64::from_bits(value)
            } else {
                f32::from_bits(value as u32).into()
            }
        };
        let float_bits = |value: f64| {
            if is_wide {
                value.to_bits()
            } else {
                (value as f32).to_bits().into()
            }
        };
        match self {
            Self::Swap => data,
            Self::CompareAndSwap if old == second => data,
            Self::CompareAndStore if old == data => second,
            Self::CompareAndSwap | Self::CompareAndStore => old,
            Self::Add => old.wrapping_add(data),
            Self::Subtract => old.wrapping_sub(data),
            Self::SubtractFrom => data.wrapping_sub(old),
            Self::SignedMinimum => std::cmp::min_by_key(old, data, signed),
            Self::SignedMaximum => std::cmp::max_by_key(old, data, signed),
            Self::Minimum => old.min(data),
            Self::Maximum => old.max(data),
            Self::And => old & data,
            Self::Or => old | data,
            Self::Xor => old ^ data,
            Self::MaskedOr => old & !data | second,
            Self::Increment if old >= data => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > data => data,
            Self::Decrement => old - 1,
            Self::FloatAdd => float_bits(float(old) + float(data)),
            Self::FloatMinimum => float_bits(float(old).min(float(data))),
            Self::FloatMaximum => float_bits(float(old).max(float(data))),
        }
    }
}
