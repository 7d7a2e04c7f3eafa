"""The video instructions, which work on parts of words.

Their merging forms and the SIMD selectors are refused.
"""

import re

from .registers import Registers
from .syntax import Instruction

OPERATIONS = {
    "add": "{a} + {b}",
    "sub": "{a} - {b}",
    "absdiff": "({a} > {b} ? {a} - {b} : {b} - {a})",
    "min": "({a} < {b} ? {a} : {b})",
    "max": "({a} > {b} ? {a} : {b})",
}
ROOTS = [f"v{name}{count}" for name in OPERATIONS for count in ("", "2", "4")]
PARTS = {
    8: ("unsigned char", "signed char"),
    16: ("unsigned short", "short"),
    32: ("unsigned", "int"),
}


def part(word: str, type_name: str, bits: int, index: int) -> str:
    """As a number that is wide enough for any sum of two."""
    return (
        f"static_cast<long long>(static_cast<{PARTS[bits][type_name == 's32']}>"
        f"({word} >> {bits * index}))"
    )


def selected(registers: Registers, operand: str, type_name: str) -> str:
    """`%1.b2` is a byte, and `%1.h1` a half."""
    selector = re.fullmatch(r"(.*)\.(b[0-3]|h[01])", operand)
    if not selector:
        return part(registers.read(operand, "b32"), type_name, 32, 0)
    return part(
        registers.read(selector[1], "b32"),
        type_name,
        8 if selector[2][0] == "b" else 16,
        int(selector[2][1]),
    )


def translate(instruction: Instruction, registers: Registers) -> str:
    name, count = (
        instruction.root[1:].rstrip("24"),
        int(instruction.root[-1]) if instruction.root[-1] in "24" else 1,
    )
    (to, *types), (result, left, right, *addend) = instruction.types, instruction.operands
    bits, saturates, accumulates = 32 // count, instruction.take("sat"), instruction.take("add")
    if count == 1 and bool(addend) != bool(accumulates) or saturates and accumulates:
        raise instruction.refused()
    # An NVIDIA card does not saturate all such sums as PTX's text says.
    if count == 1 and saturates and name in ("add", "sub") and "u32" in (to, types[0]):
        raise instruction.refused()
    values = []
    for index in range(count):
        a, b = (
            selected(registers, it, kind)
            if count == 1
            else part(registers.read(it, "b32"), kind, bits, index)
            for it, kind in zip((left, right), types)
        )
        value = OPERATIONS[name].format(a=a, b=b)
        values.append(
            f"ptx::clamped<{PARTS[bits][to == 's32']}>({value})" if saturates else f"({value})"
        )
    if accumulates:
        return registers.write(result, " + ".join([registers.read(addend[0], "b32"), *values]))
    parts = (
        f"unsigned(static_cast<{PARTS[bits][0]}>({value})) << {bits * at}"
        for at, value in enumerate(values)
    )
    return registers.write(result, " | ".join(parts))
