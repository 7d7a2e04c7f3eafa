//! The types that instructions take the bits of their registers for.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Unused,
    /// An integer of 16 bits.
    Short,
    /// One of 32.
    Word,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl Type {
    /// Whether it takes two registers.
    pub const fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::I64 | Self::F64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub const fn is_short(self) -> bool {
        matches!(self, Self::Short | Self::F16)
    }

    /// In its highest register. A selection's sources are words, and may be negated as floats are.
    pub const fn sign_bit(self) -> u32 {
        if self.is_short() { 0x8000 } else { 0x8000_0000 }
    }

    /// Those of a float, in its highest register.
    pub const fn exponent_bits(self) -> u32 {
        match self {
            Self::F16 => 0x7C00,
            Self::F32 => 0x7F80_0000,
            _ => 0x7FF0_0000,
        }
    }
}

pub trait Value: Copy {
    const TYPE: Type;
    /// From a register and the one after it.
    fn get(low: u32, high: u32) -> Self;
    /// With zeros above.
    fn bits(self) -> u64;
}

macro_rules! values {
    ($($name:ty: $kind:ident, |$bits:ident| $get:expr, |$value:ident| $put:expr;)*) => {$(
        impl Value for $name {
            const TYPE: Type = Type::$kind;

            #[inline(always)]
            fn get(low: u32, high: u32) -> Self {
                let $bits = if Self::TYPE.is_wide() {
                    u64::from(high) << 32 | u64::from(low)
                } else {
                    low.into()
                };
                $get
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                let $value = self;
                $put
            }
        }
    )*};
}

values! {
    (): Unused, |_bits| {}, |_value| 0;
    u16: Short, |bits| bits as u16, |value| value.into();
    i16: Short, |bits| bits as i16, |value| (value as u16).into();
    u32: Word, |bits| bits as u32, |value| value.into();
    i32: Word, |bits| bits as i32, |value| (value as u32).into();
    u64: U64, |bits| bits, |value| value;
    i64: I64, |bits| bits as i64, |value| value as u64;
    Half: F16, |bits| Half(bits as u16), |value| value.0.into();
    f32: F32, |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    f64: F64, |bits| f64::from_bits(bits), |value| value.to_bits();
}

/// IEEE 754's binary16. A sum, product, quotient or root of halves rounds rightly by way of an
/// `f32`.
#[derive(Clone, Copy)]
pub struct Half(pub u16);

impl Half {
    #[inline(always)]
    pub fn float(self) -> f32 {
        let sign = u32::from(self.0 & 0x8000) << 16;
        let magnitude = u32::from(self.0 & 0x7FFF);
        let bits = match magnitude {
            ..0x400 => (magnitude as f32 / (1 << 24) as f32).to_bits(),
            0x400..0x7C00 => (magnitude << 13) + ((127 - 15) << 23),
            _ => magnitude << 13 | 0x7F80_0000,
        };
        f32::from_bits(sign | bits)
    }

    /// Ties go to the even one.
    #[inline(always)]
    pub fn nearest(value: f32) -> Self {
        let sign = value.to_bits() >> 16 & 0x8000;
        let magnitude = value.to_bits() & 0x7FFF_FFFF;
        let bits = match magnitude {
            // Beside one half, the last place of an f32 is that of the smallest denormal, so the
            // addition rounds.
            ..0x3880_0000 => (value.abs() + 0.5).to_bits() - 0.5f32.to_bits(),
            0x3880_0000..0x4780_0000 => {
                (magnitude - ((127 - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13
            }
            0x4780_0000..=0x7F80_0000 => 0x7C00,
            _ => 0x7E00 | magnitude >> 13 & 0x3FF,
        };
        Self((sign | bits) as u16)
    }

    /// An inexact `f32` on the way is made odd, so that it cannot look like a tie.
    #[inline]
    pub fn nearest_to_double(value: f64) -> Self {
        let float = value as f32;
        let is_even_and_inexact =
            float.is_finite() && f64::from(float) != value && float.to_bits() & 1 == 0;
        let towards_value = if f64::from(float) < value {
            float.next_up()
        } else {
            float.next_down()
        };
        Self::nearest(if is_even_and_inexact {
            towards_value
        } else {
            float
        })
    }
}

/// What the three kinds of float share.
pub trait Float: Value {
    const FRACTION_BITS: u32;
    const SIGN: u64;
    const EXPONENT: u64 = (Self::SIGN - 1) >> Self::FRACTION_BITS << Self::FRACTION_BITS;
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);

    fn double(self) -> f64;
    fn of_double(value: f64) -> Self;

    #[inline(always)]
    fn of_bits(bits: u64) -> Self {
        Self::get(bits as u32, (bits >> 32) as u32)
    }

    #[inline(always)]
    fn is_not_a_number(self) -> bool {
        self.bits() & !Self::SIGN > Self::EXPONENT
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_not_a_number() && self.bits() & Self::QUIET == 0
    }

    /// A denormal becomes a zero of its sign.
    #[inline(always)]
    fn flushed(self) -> Self {
        if self.bits() & Self::EXPONENT == 0 {
            Self::of_bits(self.bits() & Self::SIGN)
        } else {
            self
        }
    }
}

macro_rules! floats {
    ($($name:ty: $width:literal, $fraction:literal, $widen:expr, $narrow:expr;)*) => {$(
        impl Float for $name {
            const FRACTION_BITS: u32 = $fraction;
            const SIGN: u64 = 1 << ($width - 1);

            #[inline(always)]
            fn double(self) -> f64 {
                $widen(self)
            }

            #[inline(always)]
            fn of_double(value: f64) -> Self {
                $narrow(value)
            }
        }
    )*};
}

floats! {
    Half: 16, 10, |half: Half| half.float().into(), Half::nearest_to_double;
    f32: 32, 23, f64::from, |double| double as f32;
    f64: 64, 52, f64::from, f64::from;
}
