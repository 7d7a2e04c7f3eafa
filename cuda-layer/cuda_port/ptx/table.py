"""Translates the instructions of instructions.txt."""

import os
from typing import Dict, List, NamedTuple, Optional, Set

from .registers import FLOATS, Registers, bits_of, cpp_type
from .syntax import Instruction

FAMILIES = {
    "int": "s16 u16 s32 u32 s64 u64",
    "bits": "b16 b32 b64",
    "small": "f16 f16x2 bf16 bf16x2",
}
MODES = {"rn": "ptx::rn", "rz": "ptx::rz", "rm": "ptx::rd", "rp": "ptx::ru"}


class Row(NamedTuple):
    root: str
    required: Set[str]
    optional: Set[str]
    types: Set[str]
    result: str
    sources: str
    value: str

    def fits(self, instruction: Instruction) -> bool:
        has_modifiers = self.required <= instruction.modifiers <= self.required | self.optional
        has_types = len(instruction.types) == 1 + ("s" in self.sources)
        return (
            self.root == instruction.root
            and has_modifiers
            and has_types
            and instruction.types[0] in self.types
        )


def row_of(line: str) -> Row:
    opcode, optional, types, operands, value = (column.strip() for column in line.split("|", 4))
    root, *required = opcode.split(".")
    all_types = " ".join(FAMILIES.get(name, name) for name in types.split())
    modifiers = optional.replace("round", " ".join(MODES))
    result, sources = operands.split("=")
    return Row(
        root, set(required), set(modifiers.split()), set(all_types.split()), result, sources, value
    )


with open(os.path.join(os.path.dirname(__file__), "instructions.txt"), encoding="utf-8") as table:
    ROWS = [row_of(line) for line in table if line.strip() and not line.startswith("#")]


def row_for(instruction: Instruction) -> Optional[Row]:
    return next((row for row in ROWS if row.fits(instruction)), None)


def halves_of(registers: Registers, operand: str, pair: str) -> List[str]:
    whole, half = registers.read(operand, "b32"), cpp_type(pair[:-2])
    return [f"ptx::read<{half}>({whole})", f"ptx::read<{half}>({whole} >> 16)"]


def finished(value: str, modifiers: Set[str]) -> str:
    """A float's value, as its modifiers leave it."""
    for modifier, function in [
        ("ftz", "flushed"),
        ("sat", "saturated"),
        ("relu", "rectified"),
        ("satfinite", "finite"),
    ]:
        value = f"ptx::{function}({value})" if modifier in modifiers else value
    return value


def translate(instruction: Instruction, row: Row, registers: Registers) -> str:
    own, modifiers = instruction.types[0], instruction.modifiers
    is_pair = own.endswith("x2")
    one = own[:-2] if is_pair else own
    types = {
        "t": one,
        "s": instruction.types[-1],
        "u": f"u{bits_of(one)}",
        "w": f"u{2 * bits_of(one)}",
    }
    types.update(n="u32", i="s32", p="pred")
    result, *sources = instruction.operands
    if len(sources) != len(row.sources):
        raise instruction.refused(
            f"has {len(sources)} sources here, and is known with {len(row.sources)}"
        )
    words: Dict[str, str] = {name: str(name in modifiers).lower() for name in row.optional}
    words.update(
        t=cpp_type(one), mode=next((MODES[it] for it in modifiers if it in MODES), MODES["rn"])
    )
    values = []
    for half in range(1 + is_pair):
        for letter, operand, kind in zip("abcd", sources, row.sources):
            read = (
                halves_of(registers, operand, types[kind] + "x2")[half]
                if is_pair
                else registers.read(operand, types[kind])
            )
            words[letter] = f"ptx::flushed({read})" if "ftz" in modifiers else read
        value = row.value.replace("$", "ptx::").format(**words)
        is_float = types[row.result] in FLOATS
        values.append(
            finished(value, modifiers)
            if is_float
            else f"static_cast<{cpp_type(types[row.result])}>({value})"
        )
    return registers.write(
        result, f"ptx::pair_of({values[0]}, {values[1]})" if is_pair else values[0]
    )
