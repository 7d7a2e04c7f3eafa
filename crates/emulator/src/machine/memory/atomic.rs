//! The ways in which an atomic instruction changes a value.

use crate::isa::Update;

impl Update {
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
