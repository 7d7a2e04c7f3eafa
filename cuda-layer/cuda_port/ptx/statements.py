"""Finds the `asm` statements that hold PTX, and puts C++ in their place."""

import codecs
import re
from typing import Dict, Iterator, List, NamedTuple, Optional

from .. import stops
from ..tokens import Tokens
from ..unit import Unit
from . import values
from .body import Body
from .registers import UNSIGNED, Register
from .syntax import COMMENT, LOOKS_LIKE_PTX, Instruction, Item, Refused, parse

KEYWORDS = ("asm", "__asm", "__asm__")
QUALIFIERS = ("volatile", "__volatile", "__volatile__", "inline")
BITS = {"c": 8, "h": 16, "r": 32, "f": 32, "l": 64, "d": 64, "n": 64}
STRING = re.compile(r'R"([^(]*)\((.*)\)\1"|"(.*)"', re.S)


class Operand(NamedTuple):
    constraint: str
    expression: str


class Statement(NamedTuple):
    span: range
    text: str
    outputs: List[Operand]
    inputs: List[Operand]


def string_in(tokens: Tokens, span: range) -> Optional[str]:
    parts = [STRING.fullmatch(tokens[at]) for at in span]
    if not parts or not all(parts):
        return None
    return "".join(
        it[2] if it[3] is None else codecs.decode(it[3], "unicode_escape") for it in parts if it
    )


def sections_of(tokens: Tokens, inside: range) -> List[range]:
    """Two colons in a row are one token."""
    sections, start = [], inside.start
    for at in (at for at in tokens.outermost(inside) if tokens[at] in (":", "::")):
        sections += [range(start, at), range(at, at)][: len(tokens[at])]
        start = at + 1
    return [*sections, range(start, inside.stop), range(0), range(0)]


def operands_in(tokens: Tokens, section: range) -> Iterator[Operand]:
    for span in tokens.split(section, ",") if section else []:
        opening = tokens.partners.get(span.stop - 1, span.start)
        yield Operand(
            string_in(tokens, range(span.start, opening)) or "", tokens.text(tokens.inside(opening))
        )


def statements_in(tokens: Tokens) -> Iterator[Statement]:
    for start in (at for at, word in enumerate(tokens.words) if word in KEYWORDS):
        opening = next(
            at for at in range(start + 1, len(tokens) + 1) if tokens[at] not in QUALIFIERS
        )
        if tokens[opening] != "(":
            continue
        template, outputs, inputs = sections_of(tokens, tokens.inside(opening))[:3]
        text, span = string_in(tokens, template), range(start, tokens.after(opening))
        if text is None:
            continue
        statement = Statement(
            span, text, list(operands_in(tokens, outputs)), list(operands_in(tokens, inputs))
        )
        bare = COMMENT.sub("", text).strip()
        has_ptx_constraint = any(
            it.constraint[-1:] in ("f", "l", "h") for it in statement.outputs + statement.inputs
        )
        if LOOKS_LIKE_PTX.match(bare) or bare == "{" or not bare and has_ptx_constraint:
            yield statement._replace(text=text.replace("%=", "").replace("%%", "%"))


def carries_over(items: List[Item]) -> bool:
    """Whether it reads a carry that it has not set."""
    first = next(
        (it for it in items if isinstance(it, Instruction) and values.uses_carry(it)), None
    )
    return bool(first and (values.reads_carry(first) or first.predicate))


class Bound(NamedTuple):
    """A statement's operands as registers,
    with the C++ that fills them and that which hands them back.
    """

    registers: Dict[str, Register]
    before: List[str]
    after: List[str]


def loaded(register: Register, expression: str) -> str:
    return f"::dcuforge::ptx::operand<{UNSIGNED[register.bits]}>(({expression}))"


class Translator:
    def __init__(self, tokens: Tokens, has_lasting_carry: bool) -> None:
        self.tokens, self.has_lasting_carry = tokens, has_lasting_carry
        self.lasting: List[Dict[str, Register]] = [{}]
        self.number = 0

    def bind(self, statement: Statement, may_skip: bool) -> Bound:
        """`may_skip` says that an output may be left as it was."""
        bound = Bound({}, [], [])
        for index, (constraint, expression) in enumerate(statement.outputs + statement.inputs):
            letter, is_output = constraint.lstrip("=+&"), index < len(statement.outputs)
            if f"%{letter}" in bound.registers:
                # It shares the register of that output.
                register = bound.registers[f"%{index}"] = bound.registers[f"%{letter}"]
                bound.before.append(f"{register.variable} = {loaded(register, expression)};")
                continue
            if letter not in BITS:
                raise Refused(f'the constraint "{constraint}" of PTX has no translation')
            register = bound.registers[f"%{index}"] = Register(f"ptx_{index}", BITS[letter])
            if is_output:
                bound.before.append(f"auto& ptx_out{index} = ({expression});")
                bound.after.append(f"ptx::assign(ptx_out{index}, {register.variable});")
                expression = f"ptx_out{index}"
            value = (
                "0" if constraint.startswith("=") and not may_skip else loaded(register, expression)
            )
            bound.before.append(f"{UNSIGNED[register.bits]} {register.variable} = {value};")
        return bound

    def translated(self, statement: Statement) -> str:
        items = list(parse(statement.text))
        instructions = [item for item in items if isinstance(item, Instruction)]
        bound = self.bind(
            statement, may_skip=not instructions or any(it.predicate for it in instructions)
        )
        uses_carry = any(map(values.uses_carry, instructions))
        body = Body(bound.registers, self.lasting, self.number)
        body.add(items, "ptx_carry")
        self.number = body.number
        lines = (
            [f"__label__ {label};" for label in body.labels]
            + bound.before
            + ["namespace ptx = ::dcuforge::ptx;"]
        )
        if uses_carry:
            lines.append(
                "bool& ptx_carry = ptx::lasting_carry();"
                if self.has_lasting_carry
                else "bool ptx_carry = false;"
            )
        lasting = body.declarations(are_lasting=True)
        # Only where a declaration may stand can registers outlive the statement.
        stands_alone = self.tokens[statement.span.start - 1] in (";", "{", "}")
        lines += (
            body.declarations(are_lasting=False)
            + ([] if stands_alone else lasting)
            + body.lines
            + bound.after
        )
        return " ".join([*(lasting if stands_alone else []), "do {", *lines, "} while (0)"])


def items_or_none(statement: Statement) -> List[Item]:
    try:
        return list(parse(statement.text))
    except Refused:
        return []


def translate(unit: Unit, tokens: Tokens) -> None:
    statements = list(statements_in(tokens))
    translator = Translator(tokens, any(carries_over(items_or_none(it)) for it in statements))
    for statement in statements:
        line = tokens.lines[statement.span.start]
        place = unit.files[line.file].place(line.number)
        try:
            tokens.replace(statement.span, translator.translated(statement))
        except Refused as refusal:
            tokens.replace(statement.span, stops.if_compiled(str(refusal)))
        else:
            unit.ptx.append(place)
            unit.matrices += [place] * ("mma.sync" in statement.text)
