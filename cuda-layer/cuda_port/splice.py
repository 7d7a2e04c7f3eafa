"""Puts the preprocessor's lines, once changed, in the place of a file's own.

Comments and directives stay.
"""

import re
from collections import defaultdict
from typing import Dict, Iterator, List, NamedTuple, Set

from . import stops
from .text import Edit, masked, without_directives
from .tokens import Line, Tokens
from .unit import File, Unit

CODE = re.compile(r'(?:"[ \f]*"|\S)(?: *(?:"[ \f]*"|\S))*')
AMBIGUOUS = "this line needs translating, and its file is read several times with other macros"


class Expansion(NamedTuple):
    before: str
    after: str


def depth_of(code: str) -> int:
    return code.count("(") - code.count(")")


class Splicer:
    def __init__(self, file: File, expansions: Dict[int, Set[Expansion]]) -> None:
        """A line has an expansion for each meaning with which it was read."""
        self.expansions, self.code = expansions, without_directives(file.code)
        self.starts = [
            0,
            *(match.end() for match in re.finditer("\n", file.text)),
            len(file.text) + 1,
        ]

    def line(self, number: int) -> str:
        return self.code[self.starts[number - 1] : self.starts[number]]

    def unclosed(self, number: int) -> int:
        """How many more parentheses the line leaves open than its expansion does.

        Those are of a macro's use.
        """
        expanded = min(self.expansions.get(number) or [Expansion("", "")]).before
        return depth_of(self.line(number)) - depth_of(masked(expanded))

    def goes_on(self, number: int) -> bool:
        """Whether the preprocessor has written the next line as a part of this one."""
        is_joined = self.line(number).endswith(("\f", "\\\n")) or self.line(
            number + 1
        ).lstrip().startswith("(")
        return is_joined and number + 1 not in self.expansions

    def group_of(self, number: int) -> range:
        """The lines that must be replaced together."""
        first, last, unclosed = number, number, self.unclosed(number)
        while unclosed < 0 and first > 1:
            first -= 1
            unclosed += self.unclosed(first)
        while last + 1 < len(self.starts) and (unclosed > 0 or self.goes_on(last)):
            last += 1
            unclosed += self.unclosed(last)
        return range(first, last + 1)

    def edits(self, changed: Set[int]) -> Iterator[Edit]:
        for number in sorted({line for one in changed for line in self.group_of(one)}):
            found = self.expansions.get(number) or {Expansion("", "")}
            text = (
                min(found).after if len(found) == 1 else stops.always(AMBIGUOUS) + min(found).before
            )
            for piece in CODE.finditer(self.code, self.starts[number - 1], self.starts[number]):
                yield (*piece.span(), text)
                text = ""


def write_back(unit: Unit, tokens: Tokens) -> None:
    changed: Dict[int, Set[int]] = defaultdict(set)
    for line in tokens.changed:
        changed[line.file].add(line.number)
    on_line: Dict[Line, List[int]] = defaultdict(list)
    for at, line in enumerate(tokens.lines):
        if line.file in changed:
            on_line[line].append(at)
    expansions: Dict[int, Dict[int, Set[Expansion]]] = {index: {} for index in changed}
    for line, indexes in on_line.items():
        texts = (
            "".join(tokens.spaces[at] + it[at] for at in indexes)
            for it in (tokens.words, tokens.written)
        )
        expansions[line.file].setdefault(line.number, set()).add(Expansion(*map(str.strip, texts)))
    for index, numbers in changed.items():
        unit.files[index].edit(Splicer(unit.files[index], expansions[index]).edits(numbers))
