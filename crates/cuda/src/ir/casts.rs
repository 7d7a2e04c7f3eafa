//! Gives casts from floats to integers the results of an NVIDIA card.
//!
//! It saturates at 32 or 64 bits, and cuts a narrower result from 32. NaN gives 0, or the top bit
//! alone if either type has 64 bits.

use super::edits::Edits;
use super::module::{Function, Module};
use super::stage::Output;
use super::syntax::{Instruction, Type, type_of, value_of};

/// With this the front end writes saturating casts, and so folds no constant to poison.
pub const KEEPS_CONSTANTS: &str = "-fno-strict-float-cast-overflow";

pub fn saturate<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    for function in module
        .functions
        .iter()
        .filter(|it| it.subprogram().is_some())
    {
        for cast in casts_in(function) {
            if function.is_users && cast.bits <= 64 {
                cast.as_on_cuda(&mut output.edits);
                output.found.needs_second_look |= cast.bits <= 32;
            } else if cast.saturates {
                // The flag is not meant for libraries.
                let mut code = output.edits.code(&cast.instruction);
                code.set(cast.result, cast.plain());
                output.edits.put_for(&cast.instruction, code);
            }
        }
    }
}

/// The GPU's instruction for 32 bits saturates by itself, but the code generator would add tests.
pub fn leave_to_hardware<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    for cast in module.functions.iter().flat_map(casts_in) {
        if cast.saturates && cast.bits == 32 && ["float", "double"].contains(&cast.from.element) {
            let mut code = output.edits.code(&cast.instruction);
            let plain = code.value(cast.plain());
            code.set(cast.result, format!("freeze {} {plain}", cast.to));
            output.edits.put_for(&cast.instruction, code);
        }
    }
}

fn casts_in<'a>(function: &Function<'a>) -> Vec<Cast<'a>> {
    match function.has("fpto") {
        true => function.instructions().filter_map(Cast::new).collect(),
        false => Vec::new(),
    }
}

struct Cast<'a> {
    instruction: Instruction<'a>,
    result: &'a str,
    opcode: &'a str,
    saturates: bool,
    /// With its type.
    operand: &'a str,
    from: Type<'a>,
    to: Type<'a>,
    bits: u32,
}

impl<'a> Cast<'a> {
    fn new(instruction: Instruction<'a>) -> Option<Self> {
        let saturates = !["fptosi", "fptoui"].contains(&instruction.opcode);
        let (opcode, (operand, to)) = if saturates {
            let (opcode, _) = instruction
                .callee()
                .strip_prefix("@llvm.")?
                .split_once(".sat.")?;
            (
                opcode,
                (instruction.arguments().next()?, instruction.type_of(0)),
            )
        } else {
            (instruction.opcode, instruction.cast()?)
        };
        let (from, to) = (Type::new(type_of(operand))?, Type::new(to)?);
        let (result, bits) = (instruction.result?, to.bits()?);
        let is_cast = opcode.starts_with("fpto") && value_of(operand) != "poison";
        is_cast.then_some(Self {
            instruction,
            result,
            opcode,
            saturates,
            operand,
            from,
            to,
            bits,
        })
    }

    fn plain(&self) -> String {
        format!("{} {} to {}", self.opcode, self.operand, self.to)
    }

    fn as_on_cuda(&self, edits: &mut Edits<'a>) {
        let Self {
            result,
            opcode,
            mut from,
            to,
            bits,
            ..
        } = *self;
        let mut code = edits.code(&self.instruction);
        let mut operand = self.operand.to_owned();
        if from.element != "double" && from.element != "float" {
            from = from.of("float");
            operand = format!(
                "{from} {}",
                code.value(format!("fpext {operand} to {from}"))
            );
        }
        let (wide, top_bit) = match bits {
            ..=32 => (to.of("i32"), i32::MIN.into()),
            _ => (to.of("i64"), i64::MIN),
        };
        let name = format!("@llvm.{opcode}.sat.{}.{}", wide.mangled(), from.mangled());
        edits.declare(format!("{wide} {name}({from})"));
        let mut held = code.value(format!("call {wide} {name}({operand})"));
        if bits > 32 || from.element == "double" && bits == 32 {
            let is_nan = code.value(format!("fcmp uno {operand}, zeroinitializer"));
            let (test, top_bit) = (to.of("i1"), wide.filled(top_bit));
            held = code.value(format!(
                "select {test} {is_nan}, {wide} {top_bit}, {wide} {held}"
            ));
        }
        let narrowing = if wide.bits() == Some(bits) {
            "bitcast"
        } else {
            "trunc"
        };
        code.set(result, format!("{narrowing} {wide} {held} to {to}"));
        edits.put_for(&self.instruction, code);
    }
}
