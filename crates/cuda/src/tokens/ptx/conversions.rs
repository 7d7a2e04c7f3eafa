//! `mov` and `cvt`.

use super::refusal::Result;
use super::registers::Registers;
use super::syntax::{Instruction, elements_of};
use super::types::{Class, F32, S32, Type, U32};

/// The first is the default.
pub const MODES: [(&str, &str); 4] = [
    ("rn", "ptx::rn"),
    ("rz", "ptx::rz"),
    ("rm", "ptx::rd"),
    ("rp", "ptx::ru"),
];
const FINISHES: [(&str, &str); 4] = [
    ("ftz", "flushed"),
    ("sat", "saturated"),
    ("relu", "rectified"),
    ("satfinite", "finite"),
];

/// A float's value, as its modifiers leave it.
pub fn finished(value: String, has: impl Fn(&str) -> bool) -> String {
    let steps = FINISHES.iter().filter(|(modifier, _)| has(modifier));
    steps.fold(value, |value, (_, function)| {
        format!("ptx::{function}({value})")
    })
}

/// It also packs and unpacks.
pub fn mov(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([own], [result, source]) = (instruction.types()?, instruction.operands()?);
    let (results, sources) = (elements_of(&result), elements_of(&source));
    if instruction.take_any(&["v2", "v4"]).is_some() || results.len() == sources.len() {
        return registers.write_all(&results, &registers.read_all(&sources, own)?);
    }
    let count @ (2 | 4) = results.len().max(sources.len()) as u32 else {
        return Err(instruction.malformed());
    };
    let (whole, part) = (
        Type::unsigned(own.width()),
        Type::unsigned(own.width() / count),
    );
    let shifts = (0..count).map(|at| at * part.bits);
    if let [source] = sources[..] {
        let (value, cpp) = (registers.read(source, whole)?, part.cpp()?);
        let parts: Vec<_> = shifts
            .map(|it| format!("ptx::read<{cpp}>({value} >> {it})"))
            .collect();
        return registers.write_all(&results, &parts);
    }
    let (values, cpp) = (registers.read_all(&sources, part)?, whole.cpp()?);
    let placed = |(value, shift)| format!("ptx::read<{cpp}>({value}) << {shift}");
    let parts: Vec<_> = values.iter().zip(shifts).map(placed).collect();
    registers.write(&result, &parts.join(" | "))
}

pub fn cvt(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    if instruction.take("pack") {
        return packed(instruction, registers);
    }
    let ([to, from], ([result], sources)) = (instruction.types()?, instruction.leading()?);
    let conversion = Conversion::taken_from(instruction, to.element(), from);
    let mut values = Vec::new();
    // Of two sources, the first goes into the upper half.
    for source in sources.iter().rev() {
        for value in registers.read_elements(source, from)? {
            values.push(conversion.applied(value)?);
        }
    }
    let is_finite_tensor_float = to.class == Class::TensorFloat && conversion.has("satfinite");
    if values.len() != 1 + usize::from(to.is_pair) || is_finite_tensor_float {
        return Err(instruction.unknown());
    }
    registers.write_elements(&result, &values)
}

fn packed(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["sat"])?;
    let ([result, high, low], rest) = instruction.leading()?;
    let to = instruction
        .types
        .first()
        .filter(|it| it.bits <= 16 && rest.len() <= 1);
    let to = to.ok_or_else(|| instruction.malformed())?;
    let sources = [
        registers.read_all(&[high, low], S32)?,
        registers.read_all(&rest, U32)?,
    ];
    let (bits, is_signed, sources) = (to.bits, to.is_signed(), sources.concat().join(", "));
    registers.write(
        &result,
        &format!("ptx::packed<{bits}, {is_signed}>({sources})"),
    )
}

/// Of one element.
struct Conversion {
    to: Type,
    from: Type,
    mode: &'static str,
    is_to_whole_number: bool,
    rounds_ties_away: bool,
    modifiers: Vec<&'static str>,
}

impl Conversion {
    fn taken_from(instruction: &mut Instruction, to: Type, from: Type) -> Self {
        let to_whole = MODES
            .iter()
            .find(|(name, _)| instruction.take(&format!("{name}i")));
        let mode = to_whole
            .map(|it| it.1)
            .or_else(|| instruction.take_from(&MODES));
        Self {
            to,
            from,
            mode: mode.unwrap_or(MODES[0].1),
            is_to_whole_number: to_whole.is_some(),
            rounds_ties_away: to.class == Class::TensorFloat && instruction.take("rna"),
            modifiers: FINISHES
                .iter()
                .map(|it| it.0)
                .filter(|it| instruction.take(it))
                .collect(),
        }
    }

    fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    fn applied(&self, mut value: String) -> Result<String> {
        let (to, cpp, mode) = (self.to, self.to.cpp()?, self.mode);
        if let Some(fraction) = self.from.fraction() {
            value = format!("_Float16(ptx::from_fp8<{fraction}>({value}))");
        } else if self.from == F32 && self.has("ftz") {
            value = format!("ptx::flushed({value})");
        }
        if let Some(fraction) = to.fraction() {
            let value = finished(format!("ptx::widened({value})"), |it| {
                it == "relu" && self.has(it)
            });
            return Ok(format!("ptx::to_fp8<{fraction}>({value})"));
        }
        if !to.is_float() {
            return Ok(match (self.from.is_float(), self.has("sat")) {
                (true, _) => format!("ptx::converted<{cpp}>({value}, {mode})"),
                (false, true) => format!("ptx::clamped<{cpp}>({value})"),
                (false, false) => format!("static_cast<{cpp}>({value})"),
            });
        }
        let value = if self.rounds_ties_away {
            format!("ptx::to_tensor_float({value})")
        } else if to.class == Class::TensorFloat {
            format!("ptx::to_tensor_float({value}, {mode})")
        } else if self.is_to_whole_number {
            format!("ptx::converted<{cpp}>(ptx::whole({value}, {mode}), {mode})")
        } else {
            format!("ptx::converted<{cpp}>({value}, {mode})")
        };
        Ok(finished(value, |it| {
            self.has(it) && (it != "ftz" || to == F32)
        }))
    }
}
