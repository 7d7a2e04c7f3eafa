"""The instructions that read and write memory."""

import re
from typing import List, Optional

from .registers import FLOATS, Registers, cpp_type, elements_of
from .syntax import Instruction

ORDERS = {
    "relaxed": "RELAXED",
    "volatile": "RELAXED",
    "acquire": "ACQUIRE",
    "release": "RELEASE",
    "acq_rel": "ACQ_REL",
}
# They choose a cache or a scope. The widest scope serves for each.
HINT = re.compile(r"weak|nc|c[as]|lu|w[bt]|cta|gpu|sys|gl|L[12](::\w+)?|noftz")
UPDATES = {
    "inc": "ptx_old >= ptx_operand ? 0 : ptx_old + 1",
    "dec": "ptx_old == 0 || ptx_old > ptx_operand ? ptx_operand : ptx_old - 1",
}
OF_FLOATS = {"add": "ptx::sum", "min": "ptx::smaller", "max": "ptx::larger"}


def space_of(instruction: Instruction) -> Optional[str]:
    """Also takes the hints, and the operand of one."""
    if "L2::cache_hint" in instruction.modifiers:
        instruction.operands.pop()
    instruction.modifiers -= {
        modifier for modifier in instruction.modifiers if HINT.fullmatch(modifier)
    }
    return (instruction.take("shared", "shared::cta", "global", "local") or "").partition(":")[
        0
    ] or None


def order_of(instruction: Instruction) -> Optional[str]:
    order = instruction.take(*ORDERS) or instruction.take("cg", "cv") and "relaxed"
    return f"__ATOMIC_{ORDERS[order]}" if order else None


def vector_type(instruction: Instruction, count: int) -> str:
    (own,) = instruction.types
    if count != int((instruction.take("v2", "v4", "v8") or "v1")[1]):
        raise instruction.refused()
    return f"ptx::Vector<{cpp_type(own)}, {count}>"


def load(instruction: Instruction, registers: Registers) -> str:
    space, order = space_of(instruction), order_of(instruction)
    results, address = (
        elements_of(instruction.operands[0]),
        registers.address(instruction.operands[1], space),
    )
    value = (
        f"ptx::load<{vector_type(instruction, len(results))}>"
        f"({', '.join(filter(None, [address, order]))})"
    )
    written = (registers.write(it, f"ptx_loaded.elements[{at}]") for at, it in enumerate(results))
    return f"{{ const auto ptx_loaded = {value}; {' '.join(written)} }}"


def store(instruction: Instruction, registers: Registers) -> str:
    space, order = space_of(instruction), order_of(instruction)
    address, sources = instruction.operands
    values = [registers.read(it, instruction.types[0]) for it in elements_of(sources)]
    vector = f"{vector_type(instruction, len(values))}{{{{{', '.join(values)}}}}}"
    return (
        "ptx::store("
        f"{', '.join(filter(None, [registers.address(address, space), vector, order]))});"
    )


def updated(
    instruction: Instruction, operation: str, place: str, operands: List[str], order: str
) -> str:
    """An expression for the old value."""
    own = instruction.types[0]
    if operation == "cas":
        return f"ptx::compare_and_swap({place}, {operands[0]}, {operands[1]}, {order})"
    if operation == "exch":
        return f"__atomic_exchange_n({place}, {operands[0]}, {order})"
    if "f" not in own and operation not in UPDATES:
        return f"__atomic_fetch_{operation}({place}, {operands[0]}, {order})"
    if own in FLOATS:
        change = f"{OF_FLOATS[operation]}(ptx_old, ptx_operand)"
    elif own.endswith("x2"):
        read = f"ptx::read<{cpp_type(own[:-2])}>"
        halves = (
            f"{OF_FLOATS[operation]}({read}(ptx_old >> {it}), {read}(ptx_operand >> {it}))"
            for it in (0, 16)
        )
        change = f"ptx::pair_of({', '.join(halves)})"
    else:
        change = UPDATES[operation]
    update = f"[ptx_operand = {operands[0]}]({cpp_type(own)} ptx_old) {{ return {change}; }}"
    return f"ptx::update({place}, {update}, {order})"


def atomic(instruction: Instruction, registers: Registers) -> str:
    """`atom`, and `red`, which has no result.

    A vector's elements are changed one by one, as PTX allows.
    """
    space, order, (own,) = (
        space_of(instruction),
        order_of(instruction) or "__ATOMIC_RELAXED",
        instruction.types,
    )
    operation = instruction.take("add", "min", "max", "and", "or", "xor", "exch", "cas", *UPDATES)
    result, address, *sources = ["_"] * (instruction.root == "red") + instruction.operands
    if not operation or len(sources) != 1 + (operation == "cas"):
        raise instruction.refused()
    elements = list(zip(*map(elements_of, sources)))
    vector_type(instruction, len(elements))
    values = []
    for at, operands in enumerate(elements):
        place = f"reinterpret_cast<{cpp_type(own)}*>({registers.address(address, space)}) + {at}"
        values.append(
            updated(
                instruction, operation, place, [registers.read(it, own) for it in operands], order
            )
        )
    return registers.write_all(
        ["_"] * len(values) if result == "_" else elements_of(result), values
    )


def copy(instruction: Instruction, registers: Registers) -> str:
    """`cp.async` copies at once, so there is nothing to commit or to wait for."""
    if not instruction.take("async"):
        raise instruction.refused()
    if instruction.take("commit_group", "wait_group", "wait_all"):
        return ""
    instruction.take("cg")
    if space_of(instruction) != "shared" or not instruction.take("global"):
        raise instruction.refused()
    target, source, size, *limit = instruction.operands
    filled = size_read = registers.read(size, "u32")
    if limit:
        register = registers.find(limit[0].lstrip("!"))
        is_predicate = register and register.bits == 1
        filled = (
            f"{registers.read(limit[0], 'pred')} ? 0 : {filled}"
            if is_predicate
            else registers.read(limit[0], "u32")
        )
    places = f"{registers.address(target, 'shared')}, {registers.address(source, None)}"
    return f"ptx::copy_now({places}, {size_read}, {filled});"


def fence(instruction: Instruction, registers: Registers) -> str:
    instruction.take("sc", "acq_rel", "acquire", "release")
    return "::__threadfence{}();".format(
        {"cta": "_block", "sys": "_system"}.get(
            instruction.take("cta", "gl", "gpu", "sys") or "", ""
        )
    )


def is_in_space(instruction: Instruction, registers: Registers) -> str:
    space, (result, address) = space_of(instruction) or "", instruction.operands
    if not space:
        raise instruction.refused()
    return registers.write(
        result, f"bool(::__is{space.title()}(ptx::in_global({registers.read(address, 'u64')})))"
    )


def hint(instruction: Instruction, registers: Registers) -> str:
    """It bears on speed alone."""
    instruction.modifiers.clear()
    return (
        registers.write(instruction.operands[0], "0u") if instruction.root == "createpolicy" else ""
    )
