//! The MessagePack note that lists a code object's kernels. LLVM's AMDGPUUsage has the keys.

use crate::error::{Error, Result};
use crate::target::target_of;
use crate::value::Value;
use serde::Deserialize;

/// Of lists and maps in one another.
const MAX_DEPTH: usize = 32;

pub struct Metadata<'a>(Value<'a>);

/// The map that describes a kernel or an argument. A value of another type counts as missing.
#[derive(Clone, Copy)]
pub struct Fields<'a>(&'a Value<'a>);

impl<'a> Metadata<'a> {
    pub(crate) fn parse(note: &'a [u8]) -> Result<Self> {
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(note);
        // It takes the first depth that is refused.
        deserializer.set_max_depth(MAX_DEPTH + 1);
        Value::deserialize(&mut deserializer)
            .map(Self)
            .map_err(|error| Error::DamagedCodeObject(error.to_string()))
    }

    /// Version 3 does not state it.
    pub fn target(&self) -> Option<&str> {
        target_of(Fields(&self.0).text("amdhsa.target")?)
    }

    pub fn kernels(&self) -> impl Iterator<Item = Fields<'_>> {
        Fields(&self.0).list("amdhsa.kernels")
    }
}

impl<'a> Fields<'a> {
    pub fn number(self, key: &str) -> Option<u64> {
        match self.get(key)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        match self.get(key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        let items: &[Value] = match self.get(key) {
            Some(Value::List(items)) => items,
            _ => &[],
        };
        items.iter().map(Self)
    }

    fn get(self, key: &str) -> Option<&'a Value<'a>> {
        let Value::Map(entries) = self.0 else {
            return None;
        };
        let is_key = |name: &Value| matches!(name, Value::Text(name) if *name == key);
        entries
            .iter()
            .find(|(name, _)| is_key(name))
            .map(|(_, value)| value)
    }
}

#[test]
fn nesting_is_limited() {
    const LIST_OF_ONE: u8 = 0x91;
    let nested = |depth| [vec![LIST_OF_ONE; depth], vec![0]].concat();
    assert!(Metadata::parse(&nested(MAX_DEPTH)).is_ok());
    assert!(Metadata::parse(&nested(MAX_DEPTH + 1)).is_err());
}
