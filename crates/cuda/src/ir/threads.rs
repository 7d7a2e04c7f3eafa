//! Works out, for each thread of a block, the values that follow from its index alone.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::syntax::{Instruction, integer, mask_of, type_of, value_of};
use super::values::Values;

pub const WAVEFRONT: usize = 64;
pub const MOST_THREADS: u64 = 1024;
const DEEPEST: usize = 24;

#[derive(Clone)]
pub struct Table {
    /// By `threadIdx.x`.
    pub values: Rc<[u64]>,
    /// If not, it holds only where `threadIdx.y` and `threadIdx.z` are 0.
    pub holds_in_all_rows: bool,
    /// If not, it follows from the lane alone, whatever the block's shape.
    pub reads_index: bool,
}

impl Table {
    fn of(value: impl Fn(u64) -> u64, holds_in_all_rows: bool) -> Self {
        let values = (0..MOST_THREADS).map(value).collect();
        Self {
            values,
            holds_in_all_rows,
            reads_index: false,
        }
    }

    /// Applies `operation` to each thread's operands.
    fn from<const N: usize>(
        operands: [Option<Table>; N],
        operation: impl Fn([u64; N]) -> Option<u64>,
    ) -> Option<Self> {
        let operands: Vec<Table> = operands.into_iter().collect::<Option<_>>()?;
        let of_thread = |at: u64| std::array::from_fn(|it| operands[it].values[at as usize]);
        Some(Self {
            values: (0..MOST_THREADS)
                .map(of_thread)
                .map(operation)
                .collect::<Option<_>>()?,
            holds_in_all_rows: operands.iter().all(|it| it.holds_in_all_rows),
            reads_index: operands.iter().any(|it| it.reads_index),
        })
    }

    pub fn is_same_within(&self, threads: usize) -> bool {
        self.values
            .chunks(threads)
            .all(|group| group.iter().all(|it| *it == group[0]))
    }
}

pub struct Tables<'f, 'a> {
    values: &'f Values<'a>,
    known: RefCell<HashMap<&'a str, Option<Table>>>,
}

impl<'f, 'a> Tables<'f, 'a> {
    pub fn new(values: &'f Values<'a>) -> Self {
        Self {
            values,
            known: RefCell::default(),
        }
    }

    pub fn of(&self, value: &'a str) -> Option<Table> {
        self.within(value, DEEPEST)
    }

    fn within(&self, value: &'a str, depth: usize) -> Option<Table> {
        if let Some(known) = self.known.borrow().get(value) {
            return known.clone();
        }
        let table = match integer(value) {
            Some(constant) => Some(Table::of(|_| constant, true)),
            None => self.computed(self.values.get(value)?, depth.checked_sub(1)?),
        };
        self.known.borrow_mut().insert(value, table.clone());
        table
    }

    fn computed(&self, instruction: &Instruction<'a>, depth: usize) -> Option<Table> {
        let operand = |index| self.within(instruction.value(index), depth);
        match instruction.opcode {
            "call" => built_in(instruction),
            "freeze" => operand(0),
            "select" => {
                let mask = mask_of(instruction.type_of(1))?;
                let choose =
                    |[test, yes, no]: [u64; 3]| Some(mask & if test == 0 { no } else { yes });
                Table::from([0, 1, 2].map(operand), choose)
            }
            "zext" | "sext" | "trunc" => {
                let (source, to) = instruction.cast()?;
                let (from, to) = (mask_of(type_of(source))?, mask_of(to)?);
                let extends_sign = instruction.opcode == "sext";
                let wide = |it| {
                    if extends_sign {
                        signed(it, from).cast_unsigned()
                    } else {
                        it
                    }
                };
                Table::from([self.within(value_of(source), depth)], |[it]| {
                    Some(wide(it) & to)
                })
            }
            "load" | "phi" => None,
            opcode => {
                let mask = mask_of(instruction.type_of(0))?;
                let operands = [0, 1].map(operand);
                // A thread's rank multiplies its row by the block's width, which is not known.
                let mut known = operands.iter().flatten().filter(|_| opcode == "mul");
                if let Some(zero) = known.find(|it| it.values.iter().all(|it| *it == 0)) {
                    return Some(zero.clone());
                }
                let name = match opcode {
                    "icmp" => instruction.predicate(),
                    _ => opcode,
                };
                Table::from(operands, |[left, right]| {
                    apply(name, left & mask, right & mask, mask)
                })
            }
        }
    }
}

fn built_in(call: &Instruction) -> Option<Table> {
    let counts_all = || call.arguments().next().map(value_of) == Some("-1");
    let lane = |thread| thread % WAVEFRONT as u64;
    Some(match call.callee().strip_prefix("@llvm.amdgcn.")? {
        "workitem.id.x" => Table {
            reads_index: true,
            ..Table::of(|it| it, true)
        },
        "workitem.id.y" | "workitem.id.z" => Table::of(|_| 0, false),
        "mbcnt.lo" if counts_all() && call.arguments().nth(1).map(value_of) == Some("0") => {
            Table::of(|it| lane(it).min(32), true)
        }
        // It adds to the count of `mbcnt.lo`, which gives the lane.
        "mbcnt.hi" if counts_all() => Table::of(lane, true),
        _ => return None,
    })
}

fn signed(value: u64, mask: u64) -> i64 {
    (value << mask.leading_zeros()).cast_signed() >> mask.leading_zeros()
}

fn apply(operation: &str, left: u64, right: u64, mask: u64) -> Option<u64> {
    let with_sign = (signed(left, mask), signed(right, mask));
    let count = || u32::try_from(right).ok();
    let result = match operation {
        "add" => left.wrapping_add(right),
        "sub" => left.wrapping_sub(right),
        "mul" => left.wrapping_mul(right),
        "udiv" => left.checked_div(right)?,
        "urem" => left.checked_rem(right)?,
        "sdiv" => with_sign.0.checked_div(with_sign.1)?.cast_unsigned(),
        "srem" => with_sign.0.checked_rem(with_sign.1)?.cast_unsigned(),
        "and" => left & right,
        "or" => left | right,
        "xor" => left ^ right,
        "shl" => left.checked_shl(count()?)?,
        "lshr" => left.checked_shr(count()?)?,
        "ashr" => with_sign.0.checked_shr(count()?)?.cast_unsigned(),
        "eq" => (left == right).into(),
        "ne" => (left != right).into(),
        "ult" => (left < right).into(),
        "ule" => (left <= right).into(),
        "ugt" => (left > right).into(),
        "uge" => (left >= right).into(),
        "slt" => (with_sign.0 < with_sign.1).into(),
        "sle" => (with_sign.0 <= with_sign.1).into(),
        "sgt" => (with_sign.0 > with_sign.1).into(),
        "sge" => (with_sign.0 >= with_sign.1).into(),
        _ => return None,
    };
    Some(result & mask)
}
