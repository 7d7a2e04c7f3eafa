"""Tells from its spelling how far a value differs between the threads of a block."""

import re
from enum import IntEnum
from typing import Dict, List, Tuple

from .functions import Function

COMPARISON = re.compile(r"(.*) (<|<=|>|>=) (.*)")
NUMBER = re.compile(r"(?:\( )*(0x[\da-fA-F]+|\d+)[uUlL]*(?: \))*")
WIDTH = r"(?:\( )*(?:32[uU]?|dcuforge_warpSize)\b"
BY_WARP = re.compile(rf"/ {WIDTH}|>> (?:\( )*5\b")
OWN_INDEX = re.compile(r"\bthreadIdx \. x\b|\bthread_rank \(")
OTHER_INDEX = re.compile(r"\bthreadIdx\b|\bthread_index \(")
CALL = re.compile(r"\b(?!thread_rank|int\b|unsigned\b|bool\b)\w+ \(")


class Spread(IntEnum):
    NONE = 0
    # It comes from a caller, or from a variable that is set in several places.
    UNKNOWN = 1
    # It comes from the thread's index, in some way.
    SOME = 2
    BY_WARP = 3
    BY_LANE = 4


def spread_of_boundary(sign: str, right: str) -> Spread:
    """For a thread's index that is compared with `right`."""
    number = NUMBER.fullmatch(right)
    boundary = (
        int(number[1], 16 if "x" in number[1] else 10) + (sign in ("<=", ">")) if number else 0
    )
    if re.fullmatch(WIDTH, right):
        boundary = 32 + (sign in ("<=", ">"))
    return Spread.BY_LANE if boundary % 32 else Spread.BY_WARP if boundary % 64 else Spread.SOME


class Spreads:
    """Of one function's variables, in the order of its text."""

    def __init__(self, function: Function) -> None:
        self.function = function
        parameters = [] if function.is_kernel else function.names_in(function.parameters)
        self.history: Dict[str, List[Tuple[int, Spread]]] = {
            name: [(0, Spread.UNKNOWN)] for name in parameters
        }
        for assignment in function.assignments(function.body):
            spread, earlier = (
                self.of(assignment.value),
                self.history.setdefault(assignment.name, []),
            )
            if earlier:
                spread = max(min(max(spread, earlier[-1][1]), Spread.SOME), Spread.UNKNOWN)
            earlier.append((assignment.at, spread))

    def of(self, span: range) -> Spread:
        text = self.function.tokens.spelt(span)
        histories = (self.history.get(name, []) for name in self.function.names_in(span))
        spreads = [
            [Spread.NONE, *(spread for at, spread in it if at < span.start)][-1] for it in histories
        ]
        spreads += [Spread.BY_LANE] * len(OWN_INDEX.findall(text))
        if Spread.BY_LANE not in spreads:
            spreads += [Spread.BY_WARP] * ("meta_group_rank" in text)
            spreads += [Spread.SOME] * bool(OTHER_INDEX.search(text)) + [Spread.UNKNOWN] * bool(
                CALL.search(text)
            )
            return max([Spread.NONE, *spreads])
        if CALL.search(text) or "&&" in text or "||" in text or "?" in text:
            return Spread.SOME
        if BY_WARP.search(text) and spreads.count(Spread.BY_LANE) == 1:
            return Spread.BY_WARP
        if re.search(r" (/|>>) |& ~", text):
            return Spread.SOME
        masks = [int(it, 0) for it in re.findall(r"& (0x[\da-fA-F]+|[1-9]\d*)", text)]
        comparison = COMPARISON.fullmatch(text)
        if any(mask % 32 == 0 for mask in masks):
            return Spread.SOME
        return spread_of_boundary(comparison[2], comparison[3]) if comparison else Spread.BY_LANE
