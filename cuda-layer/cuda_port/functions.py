"""The functions that run on the GPU, with their branches, loops and assignments.

Nothing here knows a type.
"""

import re
from typing import Iterator, List, NamedTuple, Optional, Set, Tuple

from .tokens import Tokens

MARKS_DEVICE = re.compile(r"__global__|__device__|C10_(?:HOST_)?DEVICE")
NOT_A_FUNCTIONS_NAME = re.compile(
    r"__launch_bounds__|__attribute__|__align__|decltype|noexcept|\W+"
)
IS_NAME = re.compile(r"[A-Za-z_]\w*")
ASSIGNS = re.compile(r"(?:[-+*/%&|^]|<<|>>)?=")
LEAVES = ("return", "continue", "break")


class If(NamedTuple):
    condition: range
    then: range
    # Empty, and at the end of `then`, if there is no `else`.
    otherwise: range


class Loop(NamedTuple):
    whole: range
    condition: range
    body: range
    # What runs again and again: all but a `for`'s first part.
    repeated: range


class Assignment(NamedTuple):
    name: str
    at: int
    # Empty for `++` and `--`.
    value: range
    # Whether the old value counts too.
    is_update: bool


def statement_at(tokens: Tokens, start: int) -> range:
    at, open_ifs = start, 0
    while True:
        while tokens[at] in ("if", "for", "while", "switch") or tokens[at].startswith("_Pragma"):
            open_ifs += tokens[at] == "if"
            at = (
                at + 1
                if tokens[at][0] == "_"
                else tokens.after(at + 1 + (tokens[at + 1] == "constexpr"))
            )
        if tokens[at] == "{":
            at = tokens.after(at)
        else:
            at = statement_at(tokens, at + 1).stop if tokens[at] == "do" else at
            while tokens[at] not in (";", "}", ""):
                at = tokens.after(at)
            at += tokens[at] == ";"
        if not open_ifs or tokens[at] != "else":
            return range(start, at)
        at, open_ifs = at + 1, open_ifs - 1


class Function:
    def __init__(
        self, tokens: Tokens, name: str, is_kernel: bool, parameters: range, body: range
    ) -> None:
        self.tokens, self.name, self.is_kernel, self.parameters, self.body = (
            tokens,
            name,
            is_kernel,
            parameters,
            body,
        )
        self.whole = range(parameters.start, body.stop)

    def names_in(self, span: range) -> Set[str]:
        """Variables and functions, but not members."""
        tokens = self.tokens
        return {
            tokens[at]
            for at in span
            if IS_NAME.fullmatch(tokens[at]) and tokens[at - 1] not in (".", "->")
        }

    def ifs(self) -> Iterator[If]:
        tokens = self.tokens
        for at in (at for at in self.body if tokens[at] == "if" and tokens[at + 1] == "("):
            then = statement_at(tokens, tokens.after(at + 1))
            has_else = tokens[then.stop] == "else"
            yield If(
                tokens.inside(at + 1),
                then,
                statement_at(tokens, then.stop + 1) if has_else else then[len(then) :],
            )

    def lambdas(self) -> Iterator[Tuple[str, range]]:
        """Those that have a name, with their bodies."""
        tokens = self.tokens
        for at in (at for at in self.body if tokens[at] == "=" and tokens[at + 1] == "["):
            braces = (it for it in tokens.outermost(self.value_after(at)) if tokens[it] == "{")
            yield from ((tokens[at - 1], tokens.inside(brace)) for brace in braces)

    def loops(self) -> Iterator[Loop]:
        tokens, ends_of_do = self.tokens, set()
        for at in self.body:
            if tokens[at] == "do":
                body = statement_at(tokens, at + 1)
                ends_of_do.add(body.stop)
                whole = statement_at(tokens, at)
                yield Loop(whole, tokens.inside(body.stop + 1), body, whole)
            elif tokens[at] in ("for", "while") and tokens[at + 1] == "(" and at not in ends_of_do:
                parts, body = (
                    tokens.split(tokens.inside(at + 1), ";"),
                    statement_at(tokens, tokens.after(at + 1)),
                )
                # A loop over a range has one part, and always ends.
                if len(parts) == (3 if tokens[at] == "for" else 1):
                    condition = parts[len(parts) // 2]
                    yield Loop(
                        range(at, body.stop), condition, body, range(condition.start, body.stop)
                    )

    def target_before(self, at: int) -> Optional[int]:
        """The variable of `x`, `x[i]` or `x.member` that ends before `at`."""
        tokens, at = self.tokens, at - 1
        while tokens[at] == "]" and at in tokens.partners or tokens[at - 1] in (".", "->"):
            at = tokens.partners[at] - 1 if tokens[at] == "]" and at in tokens.partners else at - 2
        return at if IS_NAME.fullmatch(tokens[at]) else None

    def value_after(self, at: int) -> range:
        tokens = self.tokens
        ends = (
            it
            for it in tokens.outermost(range(at + 1, self.body.stop))
            if tokens[it] in (";", ",", ")", "]", "}")
        )
        return range(at + 1, next(ends, self.body.stop))

    def assignments(self, span: range) -> Iterator[Assignment]:
        tokens = self.tokens
        for at in span:
            word = tokens[at]
            if word in ("++", "--"):
                target = at + 1 if IS_NAME.fullmatch(tokens[at + 1]) else self.target_before(at)
                if target is not None:
                    yield Assignment(tokens[target], at, range(at, at), True)
            elif ASSIGNS.fullmatch(word):
                target = self.target_before(at)
                if target is not None:
                    yield Assignment(tokens[target], at, self.value_after(at), word != "=")
            elif word.startswith(('"=', '"+')) and tokens[at + 1] == "(":
                # An output of `asm` may come of anything in that statement.
                start = next((it for it in range(at, span.start, -1) if "asm" in tokens[it]), at)
                for name in self.names_in(tokens.inside(at + 1)):
                    yield Assignment(name, at, statement_at(tokens, start), word[1] == "+")

    def rest_of_block(self, at: int) -> range:
        ends = (
            it for it in self.tokens.outermost(range(at, self.body.stop)) if self.tokens[it] == "}"
        )
        return range(at, next(ends, self.body.stop))

    def ends_by_leaving(self, statement: range) -> bool:
        tokens = self.tokens
        inside = tokens.inside(statement.start) if tokens[statement.start] == "{" else statement
        last, at = inside.start, inside.start
        while at < inside.stop:
            last, at = at, max(statement_at(tokens, at).stop, at + 1)
        return tokens[last] in LEAVES


def device_functions(tokens: Tokens) -> List[Function]:
    found: List[Function] = []
    for mark, word in enumerate(tokens.words):
        if not MARKS_DEVICE.fullmatch(word) or found and mark < found[-1].body.stop:
            continue
        calls = []
        for at in tokens.outermost(range(mark, len(tokens))):
            if tokens[at] in (";", "{"):
                break
            if (
                tokens[at] == "("
                and not NOT_A_FUNCTIONS_NAME.fullmatch(tokens[at - 1])
                or tokens[at - 1] == ">"
            ):
                calls += [at] * (tokens[at] == "(")
        if calls and tokens[at] == "{":
            name = tokens[calls[0] - 1]
            found.append(
                Function(
                    tokens, name, word == "__global__", tokens.inside(calls[0]), tokens.inside(at)
                )
            )
    return found
