"""Translates the PTX of one `asm` statement: its scopes, registers, predicates and jumps."""

import re
from typing import Callable, Dict, List

from . import memory, table, values, video, warps
from .registers import UNSIGNED, Register, Registers, bits_of, cpp_type
from .syntax import Declaration, Instruction, Item, Label, Refused

HANDLERS: Dict[str, Callable[[Instruction, Registers], str]] = {
    "mov": values.mov,
    "set": values.set_value,
    "setp": values.setp,
    "cvt": values.cvt,
    **dict.fromkeys(video.ROOTS, video.translate),
    **dict.fromkeys(["ld", "ldu"], memory.load),
    "st": memory.store,
    **dict.fromkeys(["atom", "red"], memory.atomic),
    "cp": memory.copy,
    **dict.fromkeys(["membar", "fence"], memory.fence),
    "isspacep": memory.is_in_space,
    **dict.fromkeys(
        ["prefetch", "prefetchu", "createpolicy", "griddepcontrol", "nanosleep", ""], memory.hint
    ),
    "shfl": warps.shuffle,
    "match": warps.match_all,
    "elect": warps.elect,
    **dict.fromkeys(["bar", "barrier"], warps.barrier),
    **dict.fromkeys(["ldmatrix", "stmatrix"], warps.move_matrices),
    "mma": warps.multiply,
    **dict.fromkeys(["trap", "brkpt"], lambda instruction, registers: "__builtin_trap();"),
}
REASONS = {
    r"wgmma|tcgen05": "needs the tensor cores of a newer NVIDIA card",
    r".*\.bulk|tensormap": "needs NVIDIA's tensor memory accelerator (TMA)",
    r".*mbarrier": "is a split barrier, and the GPU has no barrier for a part of a block",
    r".*cluster|mapa": "needs clusters of blocks, and the GPU has none",
    r"\.(?!pragma)": "declares what has no translation",
}
POLLS = re.compile(r"atom\.|ld\..*(volatile|acquire|relaxed|\.c[gv]\b)")


def variable_of(name: str, number: int) -> str:
    return "ptx_{}_{}".format(re.sub(r"\W", "", name), number)


class Body:
    """`lasting` has the registers that earlier statements left declared,
    and gets those that this one leaves.
    """

    def __init__(
        self, operands: Dict[str, Register], lasting: List[Dict[str, Register]], first_number: int
    ) -> None:
        self.operands, self.lasting, self.number = operands, lasting, first_number
        self.declared: List[Register] = []
        self.labels: List[str] = []
        self.lines: List[str] = []

    def declare(self, declaration: Declaration) -> None:
        cpp_type(declaration.type)
        for name in declaration.names:
            self.number += 1
            self.lasting[-1][name] = Register(
                variable_of(name, self.number), bits_of(declaration.type)
            )
            self.declared.append(self.lasting[-1][name])

    def translated(self, instruction: Instruction, registers: Registers, carry: str) -> str:
        for reason in (
            reason for pattern, reason in REASONS.items() if re.match(pattern, instruction.opcode)
        ):
            raise instruction.refused(reason)
        row = table.row_for(instruction)
        if row:
            return table.translate(instruction, row, registers)
        if instruction.root == "bra":
            instruction.take("uni")
            line = f"goto {variable_of(instruction.operands[0], 0)};"
        elif values.uses_carry(instruction):
            line = values.with_carry(instruction, registers, carry)
        elif instruction.root in HANDLERS:
            line = HANDLERS[instruction.root](instruction, registers)
        else:
            raise instruction.refused()
        if instruction.modifiers:
            raise instruction.refused(f"has no translation with .{min(instruction.modifiers)}")
        return line

    def add_instruction(self, instruction: Instruction, carry: str) -> None:
        registers = Registers([*self.lasting, self.operands])
        try:
            line = self.translated(instruction, registers, carry)
        except (ValueError, IndexError, KeyError, ZeroDivisionError):
            raise instruction.refused(
                "does not have the types and operands that are known for it"
            ) from None
        if instruction.predicate:
            line = f"if ({registers.read(instruction.predicate, 'pred')}) {{ {line} }}"
        self.lines.append(line)

    def add(self, items: List[Item], carry: str) -> None:
        polls = any(isinstance(item, Instruction) and POLLS.match(item.opcode) for item in items)
        for item in items:
            if isinstance(item, Instruction):
                if (
                    item.root == "bra"
                    and polls
                    and variable_of("".join(item.operands), 0) in self.labels
                ):
                    raise Refused(
                        "a thread waits here for another, "
                        "which may be in its own wavefront and then cannot run"
                    )
                self.add_instruction(item, carry)
            elif isinstance(item, Declaration):
                self.declare(item)
            elif isinstance(item, Label):
                self.labels.append(variable_of(item.name, 0))
                self.lines.append(f"{self.labels[-1]}:;")
            elif item == "{":
                self.lasting.append({})
            elif len(self.lasting) > 1:
                self.lasting.pop()

    def declarations(self, are_lasting: bool) -> List[str]:
        alive = {register for scope in self.lasting for register in scope.values()}
        return [
            f"{UNSIGNED[it.bits]} {it.variable} = 0;"
            for it in self.declared
            if (it in alive) == are_lasting
        ]
