//! Reads and writes the operands of PTX's instructions, in C++.

use std::collections::HashMap;

use super::refusal::{OLDER_CARDS, Refusal, Result, excerpt, refuse};
use super::syntax::{is_of_name, split_while};
use super::types::{PRED, S32, Type, U32, U64};

const OF_WARPS: &[&str] = &[
    "%laneid",
    "%warpid",
    "%lanemask_eq",
    "%lanemask_lt",
    "%lanemask_le",
    "%lanemask_gt",
    "%lanemask_ge",
];

#[derive(Clone)]
pub struct Register {
    pub variable: String,
    /// The variable's type.
    pub storage: &'static str,
}

pub type Names = HashMap<String, Register>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Global and constant memory have their generic addresses.
    Generic,
    Shared,
    Local,
}

/// Those that one instruction can name.
pub struct Registers<'a> {
    /// The last is the innermost.
    pub scopes: &'a [Names],
    pub operands: &'a Names,
    /// Of the warps that the source is compiled for.
    pub lanes: u32,
}

fn unknown(operand: &str) -> Refusal {
    let reason = format!("PTX's operand {} has no translation", excerpt(operand));
    Refusal(if operand.contains("cluster") {
        format!("{reason}. {OLDER_CARDS}")
    } else {
        reason
    })
}

impl Registers<'_> {
    fn find(&self, name: &str) -> Option<&Register> {
        self.operands
            .get(name)
            .or_else(|| self.scopes.iter().rev().find_map(|it| it.get(name)))
    }

    pub fn is_predicate(&self, operand: &str) -> bool {
        self.find(operand.trim_start_matches('!'))
            .is_some_and(|it| it.storage == "bool")
    }

    /// The source's other warp functions would disagree with PTX's.
    pub fn require_32_lanes(&self, name: &str) -> Result<()> {
        match self.lanes {
            32 => Ok(()),
            lanes => refuse(format!(
                "PTX's {name} is for warps of 32 lanes, and this source is compiled for {lanes}. \
                 Build with --lanes 32"
            )),
        }
    }

    fn special(&self, name: &str) -> Result<Option<String>> {
        if OF_WARPS.contains(&name) || name == "WARP_SZ" {
            self.require_32_lanes(name)?;
            return Ok(Some(format!(
                "ptx::{}()",
                name.strip_prefix('%').unwrap_or("warpsize")
            )));
        }
        Ok(match name.split_once('.').unwrap_or((name, "")) {
            ("%clock" | "%clock64", "") => Some("::clock64()".to_owned()),
            (index @ ("%tid" | "%ntid" | "%ctaid" | "%nctaid"), axis @ ("x" | "y" | "z")) => {
                Some(format!("ptx::{}_{axis}()", &index[1..]))
            }
            _ => None,
        })
    }

    pub fn read(&self, operand: &str, kind: Type) -> Result<String> {
        let (operand, cpp) = (operand.trim(), kind.cpp()?);
        if let Some(register) = self.find(operand) {
            let variable = register.variable.clone();
            let is_same = register.storage == cpp;
            return Ok(if is_same {
                variable
            } else {
                format!("ptx::read<{cpp}>({variable})")
            });
        }
        if let Some(negated) = operand.strip_prefix('!').filter(|it| !it.contains('!')) {
            return Ok(format!("!{}", self.read(negated, PRED)?));
        }
        if let Some(value) = self.special(operand)? {
            return Ok(format!("ptx::read<{cpp}>({value})"));
        }
        let value = match exact_float(operand) {
            Some((bits, width)) if width == kind.width() => {
                format!("ptx::read<{cpp}>({bits:#x}ull)")
            }
            Some((bits, width)) if kind.is_float() => {
                let own = if width == 32 { "float" } else { "double" };
                format!("ptx::converted<{cpp}>(ptx::read<{own}>({bits:#x}ull))")
            }
            _ if kind.is_float() => {
                let number = operand.parse::<f64>().ok().filter(|it| it.is_finite());
                format!(
                    "ptx::converted<{cpp}>({:?})",
                    number.ok_or_else(|| unknown(operand))?
                )
            }
            _ => {
                let constant = self.constant(operand).ok_or_else(|| unknown(operand))?;
                format!("ptx::read<{cpp}>({constant})")
            }
        };
        Ok(value)
    }

    pub fn read_all(&self, operands: &[impl AsRef<str>], kind: Type) -> Result<Vec<String>> {
        operands
            .iter()
            .map(|it| self.read(it.as_ref(), kind))
            .collect()
    }

    /// The lower and the upper half of a pair, or the one value of another type.
    pub fn read_elements(&self, operand: &str, kind: Type) -> Result<Vec<String>> {
        if !kind.is_pair {
            return Ok(vec![self.read(operand, kind)?]);
        }
        let (whole, half) = (self.read(operand, kind)?, kind.element().cpp()?);
        let upper = format!("ptx::read<{half}>({whole} >> {})", kind.bits);
        Ok(vec![format!("ptx::read<{half}>({whole})"), upper])
    }

    /// An expression of integers and the statement's operands. As in PTX, it has 64 bits,
    /// and is signed unless a literal is not.
    fn constant(&self, text: &str) -> Option<String> {
        let (mut cpp, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let (word, after) = split_while(rest, is_of_name);
            if word.is_empty() || word == "%" {
                let is_operator = "-+*/%~&|^<>()".contains(first);
                cpp.push(if is_operator {
                    first
                } else {
                    first.is_whitespace().then_some(' ')?
                });
                rest = &rest[first.len_utf8()..];
                continue;
            }
            cpp += &match self.operands.get(word) {
                Some(register) => format!("static_cast<long long>({})", register.variable),
                None => integer(word)?,
            };
            rest = after;
        }
        (!cpp.is_empty()).then_some(cpp)
    }

    /// A statement.
    pub fn write(&self, operand: &str, value: &str) -> Result<String> {
        if operand == "_" {
            return Ok(format!("(void)({value});"));
        }
        let register = self.find(operand).ok_or_else(|| unknown(operand))?;
        Ok(format!("ptx::write({}, {value});", register.variable))
    }

    /// The two halves of a pair, or one value.
    pub fn write_elements(&self, operand: &str, values: &[String]) -> Result<String> {
        match values {
            [value] => self.write(operand, value),
            _ => self.write(operand, &format!("ptx::pair_of({})", values.join(", "))),
        }
    }

    /// A source may be among the destinations, so all values come first.
    pub fn write_all(&self, operands: &[&str], values: &[String]) -> Result<String> {
        if operands.len() != values.len() {
            let (given, wanted) = (operands.len(), values.len());
            return refuse(format!("PTX has {given} operands where {wanted} belong"));
        }
        if let ([operand], [value]) = (operands, values) {
            return self.write(operand, value);
        }
        let (mut kept, mut written) = (String::new(), String::new());
        for (at, (operand, value)) in operands.iter().zip(values).enumerate() {
            kept += &format!("const auto ptx_value{at} = {value}; ");
            written += &(self.write(operand, &format!("ptx_value{at}"))? + " ");
        }
        Ok(format!("{{ {kept}{written}}}"))
    }

    /// For an instruction whose last results may be left out.
    pub fn write_first(&self, operands: &[&str], values: &[String]) -> Result<String> {
        self.write_all(operands, &values[..operands.len().min(values.len())])
    }

    /// A `char*`.
    pub fn address(&self, operand: &str, space: Space) -> Result<String> {
        let unknown = || {
            Refusal(format!(
                "PTX's address {} has no translation",
                excerpt(operand)
            ))
        };
        let inside = operand
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'));
        let (base, offset) = split_while(inside.ok_or_else(unknown)?.trim(), is_of_name);
        let (function, kind) = match space {
            Space::Generic => ("in_global", U64),
            Space::Shared => ("in_shared", U32),
            Space::Local => ("in_local", U32),
        };
        let (base, offset) = (self.read(base, kind)?, offset.trim_start());
        let offset = match offset.as_bytes() {
            [] => return Ok(format!("ptx::{function}({base})")),
            [b'+', ..] => self.read(&offset[1..], S32)?,
            [b'-', ..] => self.read(offset, S32)?,
            _ => return Err(unknown()),
        };
        Ok(format!("ptx::{function}({base} + {offset})"))
    }
}

/// The bits of `0f3F800000` or `0d3FF0000000000000`, and their count.
fn exact_float(operand: &str) -> Option<(u64, u32)> {
    let positive = operand.strip_prefix('-');
    let (prefix, digits) = positive.unwrap_or(operand).split_at_checked(2)?;
    let width = match (prefix, digits.len()) {
        ("0f" | "0F", 8) => 32,
        ("0d" | "0D", 16) => 64,
        _ => return None,
    };
    let sign = u64::from(positive.is_some()) << (width - 1);
    Some((u64::from_str_radix(digits, 16).ok()? ^ sign, width))
}

fn integer(word: &str) -> Option<String> {
    let digits = word.strip_suffix('U').unwrap_or(word);
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let is_unsigned = word.ends_with('U') || i64::try_from(value).is_err();
    Some(format!("{value}{}", if is_unsigned { "ull" } else { "ll" }))
}
