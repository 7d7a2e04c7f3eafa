"""The preprocessor's output for a unit's own files, and the changes that are to be made to it."""

import json
import re
from collections import Counter
from typing import Dict, Iterator, List, NamedTuple, Set, Tuple

from .text import LITERAL

LINE_MARK = re.compile(r'(?m)^# (\d+) "((?:[^"\\]|\\.)*)".*\n')
TOKEN = re.compile(
    rf"(\s*)(?:(?:(?<=\n)|\A)#pragma(?P<pragma>[^\n]*)|(?:u8|[uUL])?(?:{LITERAL})"
    r"|\.?\d(?:[eEpP][-+]|['\w.])*|[\w$]+"
    r"|::|->|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S)",
    re.S,
)
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")


class Line(NamedTuple):
    # The index of the file, and how often the preprocessor had entered it before.
    file: int
    visit: int
    number: int


def chunks_of(output: str) -> Iterator[Tuple[Line, str]]:
    """The own files are known to the preprocessor by their indexes."""
    parts = LINE_MARK.split(output)
    visits: Counter[str] = Counter()
    for number, name, text in zip(parts[1::3], parts[2::3], parts[3::3]):
        if name.isdigit():
            visits[name] += number == "1"
            yield Line(int(name), visits[name], int(number)), text


class Tokens:
    """Only of the files in which `wanted` matches. Past either end there are empty words."""

    def __init__(self, output: str, wanted: "re.Pattern[str]") -> None:
        self.words: List[str] = []
        self.spaces: List[str] = []
        self.lines: List[Line] = []
        chunks = list(chunks_of(output))
        files = {first.file for first, text in chunks if wanted.search(text)}
        for first, text in chunks:
            if first.file in files:
                self.add(first, text)
        self.partners = self.pair_brackets()
        self.written = list(self.words)
        self.changed: Set[Line] = set()

    def add(self, line: Line, text: str) -> None:
        for match in TOKEN.finditer(text):
            space, word = match[1], match[0][len(match[1]) :]
            if "\n" in space:
                line = line._replace(number=line.number + space.count("\n"))
            self.words.append(
                word
                if match["pragma"] is None
                else f"_Pragma({json.dumps(match['pragma'].strip())})"
            )
            self.spaces.append(" " if space else "")
            self.lines.append(line)
            if "\n" in word:
                line = line._replace(number=line.number + word.count("\n"))

    def pair_brackets(self) -> Dict[int, int]:
        partners, open_ones = {}, []
        for at, word in enumerate(self.words):
            if word in OPENING:
                open_ones.append(at)
            elif word in CLOSING and open_ones:
                partners[at] = open_ones.pop()
                partners[partners[at]] = at
        return {**dict.fromkeys(open_ones, len(self.words) - 1), **partners}

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def __len__(self) -> int:
        return len(self.words)

    def after(self, at: int) -> int:
        """Past this word, or past the brackets that it opens."""
        return (self.partners[at] if self[at] in OPENING else at) + 1

    def inside(self, opening: int) -> range:
        return range(opening + 1, self.after(opening) - 1)

    def outermost(self, span: range) -> Iterator[int]:
        at = span.start
        while at < span.stop:
            yield at
            at = self.after(at)

    def split(self, span: range, separator: str) -> List[range]:
        marks = [
            span.start - 1,
            *(at for at in self.outermost(span) if self[at] == separator),
            span.stop,
        ]
        return [range(start + 1, end) for start, end in zip(marks, marks[1:])]

    def text(self, span: range) -> str:
        """As it can be compiled."""
        return "".join(self.spaces[at] + self.words[at] for at in span).strip()

    def spelt(self, span: range) -> str:
        """With one space between any two words, for patterns."""
        return " ".join(self.words[span.start : span.stop])

    def replace(self, span: range, text: str) -> None:
        for at in span:
            self.written[at] = text if at == span.start else ""
            self.changed.add(self.lines[at])
        # The lines between may be a branch that only the host's pass takes.
        if span and self.lines[span[0]][:2] == self.lines[span[-1]][:2]:
            first, last = self.lines[span[0]], self.lines[span[-1]]
            self.changed.update(
                first._replace(number=number) for number in range(first.number, last.number)
            )

    def put_before(self, at: int, text: str) -> None:
        self.replace(range(at, at + 1), text + self.written[at])

    def surround(self, span: range, left: str, right: str) -> None:
        if span:
            self.put_before(span.start, left)
            self.replace(span[-1:], self.written[span[-1]] + right)
