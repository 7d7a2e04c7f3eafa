"""A C++ text, read as far as comments, literals and the preprocessor's conditions go."""

import re
from typing import Iterable, Iterator, List, NamedTuple, Optional, Tuple

LITERAL = (
    r"""R"(?P<mark>[^\s()\\]{0,16})\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'"""
)
LEXEME = re.compile(
    r"(?P<comment>//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z))|\b\d\w*(?:'\w+)+"
    rf"|(?P<literal>{LITERAL}|(?<=include)[ \t]*<[^>\n]*>)",
    re.S,
)
DIRECTIVE = re.compile(r"(?m)^[ \t\f]*#[ \t\f]*(\w*)((?:\\\n|[^\n])*)")
NAME = re.compile(r"\b[A-Za-z_]\w*")

# From, to, and what takes that place.
Edit = Tuple[int, int, str]


def masked(text: str, keeps_literals: bool = False) -> str:
    """Blanks comments and the inside of literals, and keeps each offset.

    A line break in either becomes a form feed.
    """

    def blank(part: str) -> str:
        return "\f".join(" " * len(line) for line in part.split("\n"))

    def mask(match: "re.Match[str]") -> str:
        if match["comment"]:
            return blank(match[0])
        return (
            '"' + blank(match[0][1:-1]) + '"'
            if match["literal"] and not keeps_literals
            else match[0]
        )

    return LEXEME.sub(mask, text)


def without_directives(code: str) -> str:
    return DIRECTIVE.sub(lambda match: " " * len(match[0]), code)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the first counts. The lines keep their numbers."""
    parts, done = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if start >= done:
            parts += [text[done:start], replacement, "\\\n" * text.count("\n", start, end)]
            done = end
    return "".join([*parts, text[done:]])


def closing(code: str, opening: int) -> int:
    """Where the bracket at `opening` ends, or the text does."""
    depth = 0
    for bracket in re.compile(r"[(){}\[\]]").finditer(code, opening):
        depth += 1 if bracket[0] in "({[" else -1
        if depth == 0:
            return bracket.start()
    return len(code)


class Branch(NamedTuple):
    # As `#if` would have it; "1" for `#else`.
    condition: str
    # Where its directive starts, where its lines start, and where they end.
    directive: int
    start: int
    end: int


class Chain:
    """From an `#if` to its `#endif`."""

    def __init__(self, start: int, parent: Optional["Chain"]) -> None:
        self.start, self.end, self.parent = start, start, parent
        self.branches: List[Branch] = []

    @property
    def conditions(self) -> str:
        return " ".join(branch.condition for branch in self.branches)

    def add(self, directive: "re.Match[str]", text_end: int) -> None:
        word, rest = directive[1], directive[2].replace("\\\n", " ").strip()
        if self.branches:
            self.branches[-1] = self.branches[-1]._replace(end=directive.start())
        self.end = directive.end()
        if word != "endif":
            test = (
                "!defined " if word.endswith("ndef") else "defined " if word.endswith("def") else ""
            )
            self.branches.append(
                Branch("1" if word == "else" else test + rest, *directive.span(), text_end)
            )


def chains_of(code: str) -> Iterator[Chain]:
    """Outer ones first."""
    found: List[Chain] = []
    current: Optional[Chain] = None
    for directive in DIRECTIVE.finditer(code):
        if directive[1] in ("if", "ifdef", "ifndef"):
            current = Chain(directive.start(), current)
            found.append(current)
        elif not current or not directive[1].startswith(("el", "endif")):
            continue
        current.add(directive, len(code))
        if directive[1] == "endif":
            current = current.parent
    return iter(found)
