//! PTX's types, and those of C++ that stand for them.

use super::refusal::{Result, refuse};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    Bfloat,
    TensorFloat,
    /// e4m3 or e5m2.
    ByteFloat {
        fraction: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Type {
    pub class: Class,
    /// Of one element.
    pub bits: u32,
    pub is_pair: bool,
}

pub const PRED: Type = Type::of(Class::Predicate, 1);
pub const U16: Type = Type::unsigned(16);
pub const U32: Type = Type::unsigned(32);
pub const U64: Type = Type::unsigned(64);
pub const S32: Type = Type::of(Class::Signed, 32);
pub const F16: Type = Type::of(Class::Float, 16);
pub const F32: Type = Type::of(Class::Float, 32);
pub const F64: Type = Type::of(Class::Float, 64);

impl Type {
    const fn of(class: Class, bits: u32) -> Self {
        Self {
            class,
            bits,
            is_pair: false,
        }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self::of(Class::Unsigned, bits)
    }

    pub fn named(name: &str) -> Option<Self> {
        let element = name.strip_suffix("x2");
        let (class, bits) = match element.unwrap_or(name) {
            "pred" => (Class::Predicate, 1),
            "f16" => (Class::Float, 16),
            "f32" => (Class::Float, 32),
            "f64" => (Class::Float, 64),
            "bf16" => (Class::Bfloat, 16),
            "tf32" => (Class::TensorFloat, 32),
            "e4m3" => (Class::ByteFloat { fraction: 3 }, 8),
            "e5m2" => (Class::ByteFloat { fraction: 2 }, 8),
            integer => {
                let (letter, digits) = integer.split_at_checked(1)?;
                let class = match letter {
                    "b" => Class::Bits,
                    "u" => Class::Unsigned,
                    "s" => Class::Signed,
                    _ => return None,
                };
                (
                    class,
                    digits
                        .parse()
                        .ok()
                        .filter(|it: &u32| it.is_power_of_two() && *it <= 128)?,
                )
            }
        };
        let can_pair = bits == 16 || matches!(class, Class::ByteFloat { .. });
        (element.is_none() || can_pair).then_some(Self {
            class,
            bits,
            is_pair: element.is_some(),
        })
    }

    pub fn element(self) -> Self {
        Self::of(self.class, self.bits)
    }

    /// Of a whole pair.
    pub fn width(self) -> u32 {
        self.bits << u32::from(self.is_pair)
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    /// Whether C++ has it, or its elements, as a float.
    pub fn has_floats(self) -> bool {
        matches!(
            self.class,
            Class::Float | Class::Bfloat | Class::TensorFloat
        )
    }

    pub fn is_float(self) -> bool {
        self.has_floats() && !self.is_pair
    }

    /// Of a float of one byte.
    pub fn fraction(self) -> Option<u32> {
        match self.class {
            Class::ByteFloat { fraction } => Some(fraction),
            _ => None,
        }
    }

    /// A pair is its bits.
    pub fn cpp(self) -> Result<&'static str> {
        let class = if self.is_pair {
            Class::Bits
        } else {
            self.class
        };
        Ok(match (class, self.width()) {
            (Class::Predicate, _) => "bool",
            (Class::Bfloat, _) => "ptx::Bfloat",
            (Class::Float, 16) => "_Float16",
            (Class::Float | Class::TensorFloat, 32) => "float",
            (Class::Float, 64) => "double",
            (Class::Signed, 8) => "signed char",
            (Class::Signed, 16) => "short",
            (Class::Signed, 32) => "int",
            (Class::Signed, 64) => "long long",
            (_, 8) => "unsigned char",
            (_, 16) => "unsigned short",
            (_, 32) => "unsigned",
            (_, 64) => "unsigned long long",
            (_, bits) => {
                return refuse(format!(
                    "PTX's values of {bits} bits have no translation here"
                ));
            }
        })
    }

    /// The C++ type of a register that holds it.
    pub fn storage(self) -> Result<&'static str> {
        if self == PRED {
            self
        } else {
            Self::unsigned(self.width())
        }
        .cpp()
    }
}
