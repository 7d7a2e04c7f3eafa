"""Reads the text of an `asm` statement as PTX."""

import re
from typing import Iterator, List, NamedTuple, Optional, Set, Union

TYPE = re.compile(
    r"pred|[bsu](?:1|2|4|8|16|32|64|128)|[su]16x2|f(?:16|32|64)|b?f16x2|bf16|tf32|e[45]m[23](?:x2)?"
)
ITEM = re.compile(r"\s*(?:([{}])|([\w$%]+)\s*:(?!:)|([^;]*);|(\S[^;]*))", re.S)
INSTRUCTION = re.compile(r"(?:@\s*(!?\s*[\w$%]+)\s+)?(\.?[a-z][\w.:]*)\s*(.*)", re.S)
DECLARATION = re.compile(r"\.reg\s*\.(\w+)\s+(.*)", re.S)
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
# AMD's and x86's mnemonics have no dot.
LOOKS_LIKE_PTX = re.compile(
    r"[\s{]*(?:\.reg|\.pragma|@|[a-z]\w*\.[a-zA-Z]|(?:trap|exit|brkpt)\s*;"
    r"|[\w$%=]+:\s+\w+\.\w|\}\s*$)"
)
MAX_REGISTERS = 1024


class Refused(Exception):
    """Its text says why."""


class Declaration(NamedTuple):
    type: str
    names: List[str]


class Label(NamedTuple):
    name: str


class Instruction:
    def __init__(self, predicate: Optional[str], opcode: str, operands: List[str]) -> None:
        self.predicate, self.opcode, self.operands = predicate, opcode, operands
        self.root, *words = opcode.split(".")
        self.types = [word for word in words if TYPE.fullmatch(word)]
        self.modifiers: Set[str] = {word for word in words if not TYPE.fullmatch(word)}

    def take(self, *choices: str) -> Optional[str]:
        """The one of these modifiers that it has.

        Each must be taken, or the instruction is refused.
        """
        found = next((choice for choice in choices if choice in self.modifiers), None)
        self.modifiers.discard(found or "")
        return found

    def refused(self, why: str = "has no translation") -> Refused:
        return Refused(f"the PTX instruction {self.opcode} {why}")


# A string is a brace.
Item = Union[str, Label, Declaration, Instruction]


def operands_of(text: str) -> List[str]:
    return [it.strip() for it in re.findall(r"(?:\{[^}]*\}|\[[^\]]*\]|[^,])+", text) if it.strip()]


def declared(text: str) -> Iterator[str]:
    for name in operands_of(text):
        several = re.fullmatch(r"(\S+?)\s*<\s*(\d{1,9})\s*>", name)
        if several and int(several[2]) > MAX_REGISTERS:
            raise Refused(f"PTX declares more than {MAX_REGISTERS} registers at once")
        yield from (
            (f"{several[1]}{index}" for index in range(int(several[2]))) if several else [name]
        )


def parse(text: str) -> Iterator[Item]:
    for brace, label, statement, rest in ITEM.findall(COMMENT.sub(" ", text)):
        statement = statement.strip()
        declaration, instruction = (
            DECLARATION.fullmatch(statement),
            INSTRUCTION.fullmatch(statement),
        )
        if brace or label:
            yield brace or Label(label)
        elif declaration:
            yield Declaration(declaration[1], list(declared(declaration[2])))
        elif instruction:
            yield Instruction(instruction[1], instruction[2], operands_of(instruction[3]))
        elif statement or rest:
            raise Refused(
                f"this is not PTX that can be read: {' '.join((statement or rest).split())[:60]}"
            )
