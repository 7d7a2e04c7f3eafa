//! Binds the operands of an `asm` statement to registers.

use super::asm::Operand;
use super::refusal::{Result, excerpt, refuse};
use super::registers::{Names, Register};
use super::types::Type;

pub struct Bound {
    pub registers: Names,
    /// The C++ that fills the registers: a piece before each operand's expression, and a last one.
    pub pieces: Vec<String>,
    /// The C++ that hands the outputs back.
    pub results: String,
}

fn storage_for(constraint: &str, letter: &str) -> Result<&'static str> {
    let bits = match letter {
        "c" => 8,
        "h" => 16,
        "r" | "f" => 32,
        "l" | "d" | "n" | "i" => 64,
        _ => {
            return refuse(format!(
                "the constraint \"{}\" of PTX has no translation",
                excerpt(constraint)
            ));
        }
    };
    Type::unsigned(bits).cpp()
}

/// `may_skip` says that an output may be left as it was.
/// The variables have reserved names, since the user's expressions stand among them.
pub fn bind(operands: &[Operand], may_skip: bool) -> Result<Bound> {
    let (mut registers, mut pieces, mut results) = (Names::new(), Vec::new(), String::new());
    let mut pending = String::new();
    for (
        index,
        Operand {
            constraint,
            is_output,
            ..
        },
    ) in operands.iter().enumerate()
    {
        let letter = constraint.trim_start_matches(['=', '+', '&']);
        // A digit says that it shares the register of that output.
        let shared = registers
            .get(&format!("%{letter}"))
            .filter(|_| !is_output)
            .cloned();
        let declares = shared.is_none();
        let register = match shared {
            Some(register) => register,
            None => Register {
                variable: format!("__ptx_{index}"),
                storage: storage_for(constraint, letter)?,
            },
        };
        let Register { variable, storage } = &register;
        let target = if declares {
            format!("__attribute__((unused)) {storage} {variable}")
        } else {
            variable.clone()
        };
        let load = format!("::dcuforge::ptx::operand<{storage}>");
        if *is_output {
            let place = format!("__ptx_out{index}");
            let is_read = may_skip || !constraint.starts_with('=');
            let value = if is_read {
                format!("{load}({place})")
            } else {
                "0".to_owned()
            };
            pieces.push(format!("{pending}auto& {place} = ("));
            pending = format!("); {target} = {value}; ");
            results += &format!("ptx::assign({place}, {variable}); ");
        } else {
            pieces.push(format!("{pending}{target} = {load}(("));
            pending = ")); ".to_owned();
        }
        registers.insert(format!("%{index}"), register);
    }
    pieces.push(pending);
    Ok(Bound {
        registers,
        pieces,
        results,
    })
}
