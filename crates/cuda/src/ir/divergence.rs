//! Tells which threads may go different ways at a branch, and which surely do.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::flow::Flow;
use super::marks;
use super::rows::WholeRows;
use super::syntax::Instruction;
use super::threads::{MOST_THREADS, Table, Tables, WAVEFRONT};

pub const WARP: usize = 32;
/// The GPU's intrinsics whose result all threads of a block share, and those of a wavefront.
const OF_BLOCK: [&str; 3] = ["workgroup.id", "dispatch.ptr", "implicitarg.ptr"];
const OF_WAVEFRONT: [&str; 4] = ["ballot", "icmp", "readfirstlane", "readlane"];

/// How far a value may differ within a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    None,
    ByWavefront,
    /// As `threadIdx.x / 32`.
    ByWarp,
    ByLane,
}

pub struct Divergence<'f, 'a> {
    flow: &'f Flow<'a>,
    tables: Tables<'f, 'a>,
    of_branches: Vec<OnceCell<Spread>>,
    /// Whether the code reads `threadIdx.y`. A warp may then begin anywhere in a row.
    has_rows: bool,
    /// Set if `blockDim.x` is taken to be a multiple of 32.
    whole_rows: Option<WholeRows<'f, 'a>>,
}

impl<'f, 'a> Divergence<'f, 'a> {
    /// A function's arguments are taken to be the same in all threads, as a kernel's are.
    pub fn new(flow: &'f Flow<'a>) -> Self {
        let mut instructions = flow.blocks.iter().flat_map(|it| &it.instructions);
        Self {
            flow,
            tables: Tables::new(&flow.values),
            of_branches: vec![OnceCell::new(); flow.blocks.len()],
            has_rows: instructions.any(|it| it.callee() == "@llvm.amdgcn.workitem.id.y"),
            whole_rows: None,
        }
    }

    pub fn in_whole_rows(flow: &'f Flow<'a>) -> Self {
        Self {
            whole_rows: Some(WholeRows(&flow.values)),
            ..Self::new(flow)
        }
    }

    pub fn of_branch(&self, block: usize) -> Spread {
        let condition = self.flow.condition(block);
        *self.of_branches[block].get_or_init(|| condition.map_or(Spread::None, |it| self.of(it)))
    }

    /// The value in each thread, if its index settles that.
    pub fn table(&self, value: &'a str) -> Option<Table> {
        let knows_warps = !self.has_rows || self.whole_rows.is_some();
        let holds = |it: &Table| it.holds_in_all_rows && (knows_warps || !it.reads_index);
        self.tables.of(value).filter(holds)
    }

    fn of(&self, value: &'a str) -> Spread {
        let (mut widest, mut pending, mut seen) = (Spread::None, vec![value], HashSet::new());
        while !pending.is_empty() {
            self.flow.slice(std::mem::take(&mut pending), |name, it| {
                let table = self.table(name);
                let own = table.map(|it| spread_in(&it, self.has_rows)).or_else(|| {
                    let (operands, least) = match self.only_value(it) {
                        Some(only) => (vec![only], Spread::None),
                        None => match self.warps_operands(it) {
                            Some(operands) => (operands, Spread::ByWarp),
                            None => return spread_from(it),
                        },
                    };
                    pending.extend(operands.into_iter().filter(|it| seen.insert(*it)));
                    Some(least)
                });
                widest = widest.max(own.unwrap_or(Spread::None));
                own.is_none() && widest < Spread::ByLane
            });
        }
        widest
    }

    /// Of a phi that gets the same from each side, as when both have read `blockDim.x`.
    fn only_value(&self, phi: &Instruction<'a>) -> Option<&'a str> {
        let values = Some(phi).filter(|it| it.opcode == "phi")?.inputs();
        let first = *values.first()?;
        let is_alike = |it: &&'a str| self.flow.values.are_alike(first, it);
        values.iter().all(is_alike).then_some(first)
    }

    /// The values that the lanes of a warp must agree on, if they then get the same.
    fn warps_operands(&self, instruction: &Instruction<'a>) -> Option<Vec<&'a str>> {
        match marks::exchange_at(instruction) {
            Some(exchange) => Some(vec![exchange.address]),
            None => self.whole_rows.as_ref()?.warps_operands(instruction),
        }
    }

    /// The successor that each thread goes to, if its index settles that.
    pub fn ways(&self, block: usize) -> Option<Vec<usize>> {
        let table = self.table(self.flow.condition(block)?)?;
        table
            .values
            .iter()
            .map(|it| self.flow.target(block, *it))
            .collect()
    }
}

fn spread_in(table: &Table, has_rows: bool) -> Spread {
    if table.is_same_within(MOST_THREADS as usize) {
        Spread::None
    } else if table.is_same_within(WAVEFRONT) && !(has_rows && table.reads_index) {
        Spread::ByWavefront
    } else if table.is_same_within(WARP) {
        Spread::ByWarp
    } else {
        Spread::ByLane
    }
}

/// `None` where the operands settle it. So a load differs as its address does.
fn spread_from(instruction: &Instruction) -> Option<Spread> {
    let callee = instruction.callee();
    let is_among = |name: &str, some: &[&str]| some.iter().any(|it| name.starts_with(it));
    match (instruction.opcode, callee.strip_prefix("@llvm.amdgcn.")) {
        (_, Some(name)) if is_among(name, &OF_BLOCK) => Some(Spread::None),
        (_, Some(name)) if is_among(name, &OF_WAVEFRONT) => Some(Spread::ByWavefront),
        (_, None) if callee.starts_with("@llvm.") => None,
        ("call" | "alloca" | "atomicrmw" | "cmpxchg", _) => Some(Spread::ByLane),
        _ => None,
    }
}
