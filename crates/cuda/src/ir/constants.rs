//! Refuses constants that the front end has folded to poison, such as `1u << 32`.
//!
//! Their operands are gone. Each becomes the result of a refused call without effects, so the
//! build stops only if the value is used.

use super::module::Module;
use super::stage::Output;
use super::syntax::{Instruction, Type};
use crate::LEAD;

const REASON: &str = "C++ gives a constant here no value: it shifts by the type's width or more, \
    or divides by zero. Write the value that is meant";
/// These build a value from poison, part by part.
const BUILDERS: [&str; 3] = ["insertelement", "insertvalue", "shufflevector"];

pub fn refuse_poison<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let functions = module.functions.iter();
    for function in functions.filter(|it| it.is_users && it.has(" poison")) {
        let first = function.instructions().next();
        for instruction in function
            .instructions()
            .filter(|it| !BUILDERS.contains(&it.opcode))
        {
            // Nothing may stand before a phi.
            let place = first
                .filter(|_| instruction.opcode == "phi")
                .unwrap_or(instruction);
            for (poison, kind) in poisons(&instruction) {
                let name = format!("@dcuforge.poison.{}", kind.mangled());
                let attributes = "nounwind readnone speculatable willreturn";
                let refusal = format!("\"dontcall-error\"=\"{LEAD}{REASON}\"");
                output
                    .edits
                    .declare(format!("{kind} {name}() {attributes} {refusal}"));
                let mut code = output.edits.code(&instruction);
                let value = code.value(format!("call {kind} {name}()"));
                output.edits.put_before(&place, code);
                output.edits.replace(poison, value);
                output.found.needs_second_look = true;
            }
        }
    }
}

/// Each operand that is a poisoned number, with the type that was last named before it.
fn poisons<'a>(instruction: &Instruction<'a>) -> Vec<(&'a str, Type<'a>)> {
    let (mut found, mut kind) = (Vec::new(), None);
    for word in instruction.rest.split([' ', ',', '(', ')']) {
        if word.starts_with(['<', '{', '"']) {
            break;
        } else if word == "poison" {
            found.extend(kind.map(|it| (word, it)));
        } else {
            kind = Type::new(word).or(kind.filter(|_| word != "ptr"));
        }
    }
    found
}
