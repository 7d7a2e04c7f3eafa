"""The instructions that move, compare and convert values, and those with a carry."""

from typing import List

from .registers import FLOATS, Registers, bits_of, cpp_type, elements_of
from .syntax import Instruction
from .table import MODES, finished, halves_of

COMPARISONS = {
    **{
        name: f"{{a}} {sign} {{b}}"
        for name, sign in zip(["eq", "lt", "le", "gt", "ge"], ["==", "<", "<=", ">", ">="])
    },
    **{
        name: f"{{a}} {sign} {{b}}"
        for name, sign in zip(["lo", "ls", "hi", "hs"], ["<", "<=", ">", ">="])
    },
    # A name that ends in u also holds if either side is a NaN.
    **{
        name: f"!({{a}} {sign} {{b}})"
        for name, sign in zip(["ltu", "leu", "gtu", "geu"], [">=", ">", "<=", "<"])
    },
    "ne": "{a} < {b} || {a} > {b}",
    "equ": "!({a} < {b} || {a} > {b})",
    "neu": "{a} != {b}",
    "num": "{a} == {a} && {b} == {b}",
    "nan": "{a} != {a} || {b} != {b}",
}
LOGIC = {"and": "&", "or": "|", "xor": "^"}
FRACTIONS = {"e4m3": 3, "e5m2": 2}


def mov(instruction: Instruction, registers: Registers) -> str:
    (own,), (result, source) = instruction.types, instruction.operands
    results, sources, whole = elements_of(result), elements_of(source), f"u{bits_of(own)}"
    if instruction.take("v2", "v4") or len(results) == len(sources):
        return registers.write_all(results, [registers.read(it, own) for it in sources])
    step = bits_of(own) // max(len(results), len(sources))
    if len(sources) == 1:
        value = registers.read(source, whole)
        parts = [
            f"ptx::read<{cpp_type(f'u{step}')}>({value} >> {at * step})"
            for at in range(len(results))
        ]
        return registers.write_all(results, parts)
    parts = [
        f"ptx::read<{cpp_type(whole)}>({registers.read(it, f'u{step}')}) << {at * step}"
        for at, it in enumerate(sources)
    ]
    return registers.write(result, " | ".join(parts))


def truths(instruction: Instruction, registers: Registers, own: str) -> List[str]:
    """The comparison, combined with a predicate.

    Then its negation; or for a pair, that of the upper halves.
    """
    test, logic, flushes = (
        instruction.take(*COMPARISONS),
        instruction.take(*LOGIC),
        instruction.take("ftz"),
    )
    left, right, *other = instruction.operands[1:]
    if not test or len(other) != bool(logic):
        raise instruction.refused()
    is_pair = own.endswith("x2")
    sides = [
        halves_of(registers, it, own) if is_pair else [registers.read(it, own)]
        for it in (left, right)
    ]
    number = (
        "ptx::widened(ptx::flushed({}))" if flushes else "ptx::widened({})" if "f" in own else "{}"
    )
    found = [
        f"({COMPARISONS[test]})".format(a=number.format(a), b=number.format(b))
        for a, b in zip(*sides)
    ]
    found += [] if is_pair else ["!" + found[0]]
    return [
        f"bool({it} {LOGIC[logic]} {registers.read(other[0], 'pred')})" if logic else it
        for it in found
    ]


def setp(instruction: Instruction, registers: Registers) -> str:
    (own,), results = instruction.types, [it.strip() for it in instruction.operands[0].split("|")]
    return registers.write_all(results, truths(instruction, registers, own)[: len(results)])


def set_value(instruction: Instruction, registers: Registers) -> str:
    to, own = instruction.types
    found, is_pair = truths(instruction, registers, own), own.endswith("x2")
    one = to.replace("x2", "") if "f" in to else "u16" if is_pair else to
    form = (
        f"ptx::converted<{cpp_type(one)}>(float({{}}))"
        if "f" in to
        else f"static_cast<{cpp_type(one)}>(-int({{}}))"
    )
    values = [form.format(it) for it in found]
    return registers.write(
        instruction.operands[0], f"ptx::pair_of({values[0]}, {values[1]})" if is_pair else values[0]
    )


def packed(instruction: Instruction, registers: Registers) -> str:
    to, (result, high, low, *rest) = instruction.types[0], instruction.operands
    sources = [
        registers.read(high, "s32"),
        registers.read(low, "s32"),
        *(registers.read(it, "b32") for it in rest),
    ]
    return registers.write(
        result, f"ptx::packed<{bits_of(to)}, {int(to[0] == 's')}>({', '.join(sources)})"
    )


def cvt(instruction: Instruction, registers: Registers) -> str:
    if instruction.take("pack") and instruction.take("sat"):
        return packed(instruction, registers)
    (to, own), (result, *sources) = instruction.types, instruction.operands
    rounding = instruction.take(*MODES, *(mode + "i" for mode in MODES), "rna") or "rn"
    modifiers = set(filter(None, map(instruction.take, ["ftz", "sat", "relu", "satfinite"])))
    mode, one, from_one = MODES[rounding[:2]], to.replace("x2", ""), own.replace("x2", "")
    if from_one in FRACTIONS:
        whole = registers.read(sources[0], "b16")
        values = [
            f"ptx::from_byte_float<{FRACTIONS[from_one]}>({whole} >> {shift})" for shift in (0, 8)
        ]
    else:
        # Of two sources, the first goes into the upper half.
        values = (
            halves_of(registers, sources[0], own)
            if own != from_one
            else [registers.read(it, own) for it in sources[::-1]]
        )
    if len(values) != 1 + (one != to) or to == "tf32" and "satfinite" in modifiers:
        raise instruction.refused()

    def converted(value: str) -> str:
        value = f"ptx::flushed({value})" if "ftz" in modifiers and own == "f32" else value
        if one in FRACTIONS:
            return (
                f"ptx::to_byte_float<{FRACTIONS[one]}>"
                f"({finished(f'ptx::widened({value})', modifiers & {'relu'})})"
            )
        if one not in FLOATS and own not in FLOATS:
            return (
                f"{'ptx::clamped' if 'sat' in modifiers else 'static_cast'}"
                f"<{cpp_type(one)}>({value})"
            )
        if one not in FLOATS:
            return f"ptx::converted<{cpp_type(one)}>({value}, {mode})"
        if one == "tf32":
            return finished(
                f"ptx::to_tensor_float({value}{'' if rounding == 'rna' else ', ' + mode})",
                modifiers,
            )
        value = f"ptx::whole({value}, {mode})" if rounding.endswith("i") else value
        return finished(
            f"ptx::converted<{cpp_type(one)}>({value}, {mode})",
            modifiers - ({"ftz"} if to != "f32" else set()),
        )

    results = list(map(converted, values))
    return registers.write(
        result, f"ptx::pair_of({results[0]}, {results[1]})" if len(results) == 2 else results[0]
    )


def uses_carry(instruction: Instruction) -> bool:
    return "cc" in instruction.modifiers or reads_carry(instruction)


def reads_carry(instruction: Instruction) -> bool:
    return instruction.root in ("addc", "subc", "madc")


def with_carry(instruction: Instruction, registers: Registers, flag: str) -> str:
    (own,), (result, *sources) = instruction.types, instruction.operands
    unsigned, operation = f"u{bits_of(own)}", instruction.root[:3]
    if operation == "mad":
        factors = [registers.read(it, own) for it in sources[:2]]
        product = (
            "ptx::high_product" if instruction.take("hi", "lo") == "hi" else "ptx::whole_product"
        )
        left, (right,) = (
            f"{product}({factors[0]}, {factors[1]})",
            [registers.read(it, unsigned) for it in sources[2:]],
        )
    else:
        left, right = [registers.read(it, unsigned) for it in sources]
    carry_in = flag if reads_carry(instruction) else str(operation == "sub").lower()
    arguments = [
        left,
        "~" * (operation == "sub") + right,
        carry_in,
        *([flag] if instruction.take("cc") else []),
    ]
    return registers.write(result, f"ptx::with_carry<{cpp_type(unsigned)}>({', '.join(arguments)})")
