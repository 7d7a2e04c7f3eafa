//! On CUDA, a kernel's `printf` returns the number of its arguments. HIP's counts characters.

use std::iter::successors;

use super::module::Module;
use super::stage::Output;
use super::syntax::{Instruction, value_of};
use super::values::Values;

/// clang calls one of these for the format, and one for each argument. Each takes the result of the
/// one before.
const APPENDS: &str = "__ockl_printf_append_";

pub fn count_arguments<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let printing = module.functions.iter();
    for function in printing.filter(|it| it.is_users && it.has(APPENDS)) {
        let values = Values::new(function.instructions());
        let append_behind = |operand: &str| -> Option<&Instruction> {
            let call = values.get(value_of(operand))?;
            call.callee().contains(APPENDS).then_some(call)
        };
        for narrowing in function.instructions().filter(|it| it.opcode == "trunc") {
            let last = narrowing.cast().and_then(|(wide, _)| append_behind(wide));
            let appends = successors(last, |call| append_behind(call.arguments().next()?));
            if let (Some(result), Some(count)) = (narrowing.result, appends.count().checked_sub(1))
            {
                let mut code = output.edits.code(&narrowing);
                code.set(result, format!("add i32 {count}, 0"));
                output.edits.put_for(&narrowing, code);
            }
        }
    }
}
