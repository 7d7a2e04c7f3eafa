//! Says what an instruction does to memory.

use super::module::Function;
use super::syntax::{Instruction, names, value_of};
use super::values::Values;

#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub address: &'a str,
    /// What it stores, or combines with the memory's value.
    pub written: Option<&'a str>,
    /// Whether it reads what other threads have written meanwhile.
    pub polls: bool,
    /// Whether it takes a number from a counter, so that each round gets further.
    pub counts: bool,
    /// Whether it is an exchange.
    pub swaps: bool,
    /// Of a compare-and-swap.
    pub expected: Option<&'a str>,
}

impl<'a> Access<'a> {
    pub fn of(instruction: &Instruction<'a>) -> Option<Self> {
        let has_flag = |flags: &[&str]| flags.iter().any(|it| instruction.has_flag(it));
        let (address, written, polls) = match instruction.opcode {
            "load" => (1, None, has_flag(&["volatile", "atomic"])),
            "store" => (1, Some(0), false),
            "atomicrmw" => (0, Some(1), true),
            "cmpxchg" => (0, Some(2), true),
            _ => return None,
        };
        let (address, written) = (
            instruction.value(address),
            written.map(|it| instruction.value(it)),
        );
        let adds = has_flag(&["add", "sub", "fadd", "fsub", "uinc_wrap", "udec_wrap"]);
        let counts = adds && !matches!(written, Some("0" | "0.000000e+00"));
        Some(Self {
            address,
            written,
            polls,
            counts,
            swaps: instruction.has_flag("xchg"),
            expected: (instruction.opcode == "cmpxchg").then(|| instruction.value(1)),
        })
    }

    pub fn writes_shared(instruction: &Instruction<'a>) -> bool {
        let writes = Self::of(instruction).is_some_and(|it| it.written.is_some());
        writes && instruction.rest.contains(" addrspace(3) ")
    }

    /// The pointer or variable that the address is an offset from.
    pub fn object(&self, values: &Values<'a>) -> &'a str {
        const DEEPEST: usize = 64;
        let source = |address: &&'a str| match values.get(address)? {
            offset if offset.opcode == "getelementptr" => Some(offset.value(1)),
            cast if cast.opcode == "addrspacecast" => Some(value_of(cast.cast()?.0)),
            _ => None,
        };
        let base = std::iter::successors(Some(self.address), source)
            .take(DEEPEST)
            .last();
        let base = base.unwrap_or(self.address);
        names(base, b'@').next().unwrap_or(base)
    }
}

/// Whether other threads may see something that it writes.
pub fn may_publish(instruction: &Instruction) -> bool {
    match Access::of(instruction) {
        Some(access) => access.written.is_some() && !instruction.rest.contains(" addrspace(5) "),
        None => is_opaque_call(instruction) || instruction.callee().starts_with("@llvm.mem"),
    }
}

/// A call of a function that was not inlined.
pub fn is_opaque_call(instruction: &Instruction) -> bool {
    instruction.opcode == "call"
        && instruction.assembly().is_none()
        && !instruction.callee().starts_with("@llvm.")
}

/// After one of these the compiler reads a plain variable again.
pub fn is_pause(instruction: &Instruction) -> bool {
    instruction.opcode == "fence"
        || instruction.callee() == "@llvm.amdgcn.s.sleep"
        || instruction.assembly().is_some()
}

pub fn has_atomics(function: &Function) -> bool {
    function.has(" atomicrmw ") || function.has(" cmpxchg ")
}

pub fn may_poll(function: &Function) -> bool {
    let signs = [
        "load volatile ",
        "load atomic ",
        "  fence ",
        "amdgcn.s.sleep",
        "~{memory}",
    ];
    has_atomics(function) || signs.iter().any(|it| function.has(it))
}
