"""The instructions in which threads work together."""

import re
from typing import List

from .memory import space_of
from .registers import Registers, bits_of, cpp_type, elements_of
from .syntax import Instruction
from .table import halves_of
from .values import FRACTIONS

DOTS = {
    "f16": "OfSmallFloats<_Float16>",
    "bf16": "OfSmallFloats<ptx::Bfloat>",
    "tf32": "OfTensorFloats",
    "f64": "OfDoubles",
}
COUNTING = {"popc": "count", "and": "and", "or": "or"}


def results_of(instruction: Instruction) -> List[str]:
    return [result.strip() for result in instruction.operands[0].split("|")]


def shuffle(instruction: Instruction, registers: Registers) -> str:
    instruction.take("sync")
    way, results = instruction.take("up", "down", "bfly", "idx"), results_of(instruction)
    value, operand, bounds = (registers.read(it, "b32") for it in instruction.operands[1:4])
    values = [f"ptx::from_wave_lane({value}, ptx_source.wave_lane)", "ptx_source.is_in_range"]
    source = f"const auto ptx_source = ptx::source_of(ptx::Shuffle::{way}, {operand}, {bounds});"
    return f"{{ {source} {registers.write_all(results, values[: len(results)])} }}"


def match_all(instruction: Instruction, registers: Registers) -> str:
    if not (instruction.take("all") and instruction.take("sync")):
        raise instruction.refused()
    results, (_, value, mask) = results_of(instruction), instruction.operands
    members, compared = registers.read(mask, "b32"), registers.read(value, instruction.types[0])
    call = f"::dcuforge__match_all_sync({members}, {compared}, &ptx_all)"
    return f"{{ int ptx_all; {registers.write_all(results, [call, 'ptx_all'][: len(results)])} }}"


def elect(instruction: Instruction, registers: Registers) -> str:
    instruction.take("sync")
    leader = (
        f"unsigned(__builtin_ctz({registers.read(instruction.operands[1], 'b32')} "
        "& ptx::active_lanes()))"
    )
    return registers.write_all(results_of(instruction), [leader, f"{leader} == ptx::lane()"])


def barrier(instruction: Instruction, registers: Registers) -> str:
    """The GPU has one barrier, for the whole block.

    One for 32 threads is for a warp, whose lanes run in step.
    """
    instruction.modifiers -= {"cta", "aligned"}
    operands, reduction = (
        instruction.operands,
        instruction.take(*COUNTING) if instruction.take("red") else None,
    )
    if reduction and len(operands) == 3:
        return registers.write(
            operands[0],
            f"::__syncthreads_{COUNTING[reduction]}({registers.read(operands[2], 'pred')})",
        )
    if instruction.take("sync"):
        if instruction.take("warp") or operands[1:] == ["32"]:
            return "ptx::sync_lanes();"
        if len(operands) == 1 and operands[0].isdigit():
            return "::__syncthreads();"
    raise instruction.refused(
        "is a named or split barrier, and the GPU has no barrier for a part of a block"
    )


def move_matrices(instruction: Instruction, registers: Registers) -> str:
    is_load, transposes = (
        instruction.root == "ldmatrix",
        str(bool(instruction.take("trans"))).lower(),
    )
    space, count = space_of(instruction), int((instruction.take("x1", "x2", "x4") or "x0")[1])
    vector, address = instruction.operands[:: 1 if is_load else -1]
    elements, row = elements_of(vector), registers.address(address, space)
    if (
        not all(map(instruction.take, ["sync", "aligned", "m8n8"]))
        or instruction.types != ["b16"]
        or count != len(elements)
    ):
        raise instruction.refused()
    if is_load:
        return registers.write_all(
            elements, [f"ptx::load_matrix({row}, {at}, {transposes})" for at in range(count)]
        )
    values = (registers.read(it, "b32") for it in elements)
    return " ".join(
        f"ptx::store_matrix({row}, {at}, {transposes}, {it});" for at, it in enumerate(values)
    )


def dot_of(instruction: Instruction, left: str, right: str) -> str:
    if left in FRACTIONS and right in FRACTIONS:
        return f"OfByteFloats<{FRACTIONS[left]}, {FRACTIONS[right]}>"
    if re.fullmatch(r"[su][48]", left) and left[1:] == right[1:]:
        return f"OfIntegers<{left[1]}, {cpp_type(left[0] + '32')}, {cpp_type(right[0] + '32')}>"
    if left != right or left not in DOTS:
        raise instruction.refused()
    return DOTS[left]


def multiply(instruction: Instruction, registers: Registers) -> str:
    shape = re.search(r"\.m(8|16)n8k(\d+)\.row\.col\.", instruction.opcode)
    if not shape or not all(
        map(instruction.take, ["sync", "aligned", "row", "col", shape[0].split(".")[1]])
    ):
        raise instruction.refused()
    to, left, right, addend = instruction.types
    results, of_left, of_right, addends = map(elements_of, instruction.operands)
    word, total = ("u64", "f64") if left == "f64" else ("u32", "s32" if to == "s32" else "f32")
    rows, steps = int(shape[1]) // 8, int(shape[2]) * bits_of(left) // (4 * bits_of(word))
    if addend == "f16":
        sums = [
            f"ptx::widened({half})" for it in addends for half in halves_of(registers, it, "f16x2")
        ]
    else:
        sums = [registers.read(it, addend) for it in addends]
    # That leaves out the first shape, m8n8k4 for halves, which spreads its operands in another way.
    if (len(of_left), len(of_right), len(sums)) != (rows * steps, steps, rows * 2):
        raise instruction.refused()
    arrays = {
        "left": [registers.read(it, word) for it in of_left],
        "right": [registers.read(it, word) for it in of_right],
    }
    lines = [
        f"const {cpp_type(word)} ptx_{name}[] = {{{', '.join(values)}}};"
        for name, values in arrays.items()
    ]
    lines.append(f"{cpp_type(total)} ptx_sums[] = {{{', '.join(sums)}}};")
    options = (
        f"ptx::{dot_of(instruction, left, right)}(), "
        f"{str(bool(instruction.take('satfinite'))).lower()}"
    )
    lines.append(
        f"ptx::multiply_matrices<{rows}, 1, {steps}>(ptx_sums, ptx_left, ptx_right, {options});"
    )
    values = [f"ptx_sums[{at}]" for at in range(len(sums))]
    if to == "f16":
        values = [
            f"ptx::pair_of(_Float16({low}), _Float16({high}))"
            for low, high in zip(values[::2], values[1::2])
        ]
    return f"{{ {' '.join(lines)} {registers.write_all(results, values)} }}"
