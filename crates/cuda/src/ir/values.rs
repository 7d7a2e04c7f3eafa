//! Finds the instruction that gives a value.

use std::collections::HashMap;

use super::syntax::{Instruction, names, value_of};

pub struct Values<'a>(HashMap<&'a str, Instruction<'a>>);

impl<'a> Values<'a> {
    pub fn new(instructions: impl Iterator<Item = Instruction<'a>>) -> Self {
        Self(
            instructions
                .filter_map(|it| Some((it.result?, it)))
                .collect(),
        )
    }

    pub fn get(&self, value: &str) -> Option<&Instruction<'a>> {
        self.0.get(value)
    }

    /// The operand, if the value is an integer's cast to another width.
    pub fn uncast(&self, value: &'a str) -> &'a str {
        let cast = self
            .get(value)
            .filter(|it| ["zext", "sext", "trunc"].contains(&it.opcode));
        cast.and_then(Instruction::cast)
            .map_or(value, |it| value_of(it.0))
    }

    /// A volatile access keeps a generic address, where others get a global or a shared one.
    fn in_own_space(&self, address: &'a str) -> &'a str {
        let cast = self.get(address).filter(|it| it.opcode == "addrspacecast");
        let constant = || address.strip_prefix('(')?.strip_suffix(" to ptr)");
        let source = cast.and_then(Instruction::cast).map(|it| it.0);
        source.or_else(constant).map_or(address, value_of)
    }

    /// Whether two values are computed alike. Plain memory is taken not to change in between.
    pub fn are_alike(&self, one: &'a str, other: &'a str) -> bool {
        const MOST_STEPS: usize = 64;
        let mut pending = vec![(one, other)];
        for _ in 0..MOST_STEPS {
            let Some((one, other)) = pending.pop() else {
                return true;
            };
            let (one, other) = (self.in_own_space(one), self.in_own_space(other));
            if one == other {
                continue;
            }
            match (self.get(one), self.get(other)) {
                (Some(one), Some(other)) if is_repeatable(one) && shape(one) == shape(other) => {
                    pending.extend(names(one.rest, b'%').zip(names(other.rest, b'%')));
                }
                _ => return false,
            }
        }
        false
    }
}

fn is_repeatable(instruction: &Instruction) -> bool {
    let intrinsic = instruction.callee().strip_prefix("@llvm.amdgcn.");
    let is_of_launch = intrinsic.is_some_and(|it| it.ends_with(".ptr") || it.contains(".id."));
    is_of_launch
        || !["alloca", "phi", "call", "atomicrmw", "cmpxchg"].contains(&instruction.opcode)
            && !instruction.has_flag("volatile")
            && !instruction.has_flag("atomic")
}

/// Its words, but for the local names and the address spaces.
fn shape<'a>(instruction: &Instruction<'a>) -> Vec<&'a str> {
    let words = instruction.operands().flat_map(|it| it.split(' '));
    let words = words.filter(|it| !it.starts_with("addrspace("));
    let unnamed = words.map(|it| if it.starts_with('%') { "%" } else { it });
    unnamed.chain([instruction.opcode]).collect()
}
