//! Finds the translation of an instruction, or the reason why it has none.

use super::refusal::{OLDER_CARDS, Refusal, Result};
use super::registers::Registers;
use super::syntax::Instruction;
use super::{barriers, carry, comparisons, conversions, matrices, memory, table, video, warps};

type Handler = fn(&mut Instruction, &Registers) -> Result<String>;

/// For the instructions that instructions.txt does not have, by their roots.
pub const HANDLERS: &[(&[&str], Handler)] = &[
    (&["mov"], conversions::mov),
    (&["cvt"], conversions::cvt),
    (&["set"], comparisons::set),
    (&["setp"], comparisons::setp),
    (&["ld", "ldu"], memory::load),
    (&["st"], memory::store),
    (&["atom", "red"], memory::atomic),
    (&["cp"], memory::copy),
    (&["membar", "fence"], memory::fence),
    (&["isspacep"], memory::is_in_space),
    (
        &[
            "prefetch",
            "prefetchu",
            "createpolicy",
            "applypriority",
            "discard",
        ],
        memory::hint,
    ),
    (
        &["griddepcontrol", "setmaxnreg", "nanosleep", "pmevent"],
        memory::hint,
    ),
    (&["shfl"], warps::shuffle),
    (&["match"], warps::match_all),
    (&["elect"], warps::elect),
    (&["bar", "barrier"], barriers::named),
    (&["mbarrier"], barriers::in_memory),
    (&["ldmatrix", "stmatrix"], matrices::transfer),
    (&["mma"], matrices::multiply),
    (
        &[
            "vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset",
        ],
        video::scalar,
    ),
    (
        &[
            "vadd2",
            "vsub2",
            "vabsdiff2",
            "vmin2",
            "vmax2",
            "vavrg2",
            "vset2",
        ],
        video::parallel,
    ),
    (
        &[
            "vadd4",
            "vsub4",
            "vabsdiff4",
            "vmin4",
            "vmax4",
            "vavrg4",
            "vset4",
        ],
        video::parallel,
    ),
    (&["vmad"], video::multiply_add),
    (
        &["trap", "brkpt"],
        |_, _| Ok("__builtin_trap();".to_owned()),
    ),
];
const OF_WARPS: &[&str] = &[
    "activemask",
    "vote",
    "match",
    "redux",
    "shfl",
    "elect",
    "ldmatrix",
    "stmatrix",
    "movmatrix",
    "mma",
];

/// C++ statements. The predicate is left to the caller.
pub fn translated(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    if instruction.opcode == ".pragma" {
        return Ok(String::new());
    }
    if let Some(refusal) = missing_hardware(instruction) {
        return Err(refusal);
    }
    let root = instruction.root.as_str();
    if OF_WARPS.contains(&root) {
        registers.require_32_lanes(&instruction.opcode)?;
    }
    if let Some(row) = table::row_for(instruction) {
        return row.translate(instruction, registers);
    }
    let handler = match HANDLERS.iter().find(|(roots, _)| roots.contains(&root)) {
        _ if root == "cp" && instruction.has("mbarrier") => barriers::after_copies,
        Some((_, handler)) => *handler,
        None if carry::uses_carry(instruction) => carry::translate,
        None if root.is_empty() => {
            return Err(instruction.refusal("declares what has no translation"));
        }
        None => return Err(instruction.unknown()),
    };
    let line = handler(instruction, registers)?;
    match instruction.modifiers.first() {
        Some(modifier) => Err(instruction.refusal(&format!("has no translation with .{modifier}"))),
        None => Ok(line),
    }
}

fn missing_hardware(instruction: &Instruction) -> Option<Refusal> {
    let names = |words: &[&str]| words.iter().any(|it| instruction.opcode.contains(it));
    let of_newer_cards = if names(&["wgmma", "tcgen05"]) {
        "needs the tensor cores of a newer NVIDIA card"
    } else if names(&[".bulk", "tensormap", ".proxy.async"]) {
        "needs NVIDIA's tensor memory accelerator (TMA)"
    } else if names(&["cluster", "mapa", "getctarank"]) {
        "needs clusters of blocks, and the GPU has none"
    } else {
        return None;
    };
    Some(instruction.refusal(&format!("{of_newer_cards}. {OLDER_CARDS}")))
}
