//! Knows a warp's index, in a block whose rows are whole warps: `blockDim.x` is a multiple of 32.

use super::syntax::{Instruction, integer, value_of};
use super::values::Values;

const DEEPEST: usize = 8;
/// Where `blockDim.x` is, by the version of the code object.
const WIDTHS: [(&str, u64); 2] = [
    ("@llvm.amdgcn.dispatch.ptr", 4),
    ("@llvm.amdgcn.implicitarg.ptr", 12),
];

pub struct WholeRows<'f, 'a>(pub &'f Values<'a>);

impl<'a> WholeRows<'_, 'a> {
    /// If the lanes of a warp get the same wherever they agree on some other values: those.
    /// `(blockIdx.x * blockDim.x + threadIdx.x) / 32` is such a value.
    pub fn warps_operands(&self, it: &Instruction<'a>) -> Option<Vec<&'a str>> {
        if ["y", "z"]
            .map(Some)
            .contains(&it.callee().strip_prefix("@llvm.amdgcn.workitem.id."))
        {
            return Some(Vec::new());
        }
        let constant = integer(it.value(1))?;
        let drops_lane = match it.opcode {
            "lshr" | "ashr" => constant >= 5,
            "udiv" | "sdiv" | "and" => constant % 32 == 0,
            // The optimizer makes these of a comparison of the quotient.
            "icmp" if ["ult", "slt"].contains(&it.predicate()) => constant % 32 == 0,
            "icmp" if ["ugt", "sgt"].contains(&it.predicate()) => constant % 32 == 31,
            _ => false,
        };
        self.added_to_index(it.value(0), DEEPEST)
            .filter(|_| drops_lane)
    }

    /// The multiples of 32 whose sum with `threadIdx.x` the value is.
    fn added_to_index(&self, value: &'a str, depth: usize) -> Option<Vec<&'a str>> {
        let (it, depth) = (self.0.get(self.0.uncast(value))?, depth.checked_sub(1)?);
        if it.callee() == "@llvm.amdgcn.workitem.id.x" {
            return Some(Vec::new());
        }
        let orders = [[0, 1], [1, 0]].into_iter().filter(|_| it.opcode == "add");
        orders
            .map(|order| order.map(|at| it.value(at)))
            .find_map(|[index, base]| {
                let mut bases = self.added_to_index(index, depth)?;
                bases.push(base);
                self.is_multiple(base, depth).then_some(bases)
            })
    }

    fn is_multiple(&self, value: &'a str, depth: usize) -> bool {
        let (Some(it), Some(depth)) = (self.0.get(self.0.uncast(value)), depth.checked_sub(1))
        else {
            return integer(value).is_some_and(|it| it % 32 == 0);
        };
        let operand = |at| self.is_multiple(it.value(at), depth);
        match it.opcode {
            "mul" => operand(0) || operand(1),
            "shl" => operand(0) || integer(it.value(1)).is_some_and(|it| it >= 5),
            "add" | "sub" => operand(0) && operand(1),
            "load" => self.is_width(it.value(1)) == Some(true) && it.type_of(0) == "i16",
            _ => false,
        }
    }

    fn is_width(&self, address: &str) -> Option<bool> {
        let offset = self
            .0
            .get(address)
            .filter(|it| it.opcode == "getelementptr")?;
        let element = value_of(offset.operands().next()?).strip_prefix('i')?;
        let bytes = element.parse::<u64>().ok()? / 8;
        let base = self.0.get(offset.value(1))?.callee();
        Some(WIDTHS.contains(&(base, integer(offset.value(2))?.checked_mul(bytes)?)))
    }
}
