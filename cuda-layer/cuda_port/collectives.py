"""Finds warp collectives and barriers that threads reach from both sides of a divergent branch.

CUDA lets a shuffle in one branch pair with one in the other. A wavefront runs one side after the
other, and has a single barrier for the whole block. Where the source shows that the branch parts
such threads, the build stops. Where it does not tell, the kernel checks, and traps.
"""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import stops
from .functions import Function, If
from .spread import Spread, Spreads
from .tokens import Tokens

WORDS = r"_sync\b|__sync|dcuforge_WARP|\bsync\b|\barrive|_groups\b"
ALL_LANES = "0xffffffff"
FULL_MASK = re.compile(r"(?i)(?:\( )*(?:0xf{8}|~ 0|- 1|4294967295)[ul]*(?: \))*")
WITH_MASK = re.compile(r"dcuforge__(\w+_sync|syncwarp)")
OF_GROUP = re.compile(
    r"sync|shfl\w*|any|all|ballot|match_a\w+|arrive|arrive_and_wait|barrier_arrive"
)
ON_GROUP = re.compile(r"sync|reduce|inclusive_scan|exclusive_scan")
IN_PTX = re.compile(
    r"\b((?:shfl|vote|match|redux)[\w.]*\.sync|bar\.warp\.sync|bar(?:rier)?(?:\.cta)?\.sync)"
)
OPPOSITES = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}

ON_TWO_SIDES = (
    " are to meet at {} from both sides of this branch, "
    "and a wavefront runs one side after the other"
)
PART_OF_BLOCK = (
    "this branch lets only some threads arrive at {}, "
    "and the GPU has no barrier for a part of a block"
)


class Collective(NamedTuple):
    """A warp collective, or a barrier."""

    # What the threads do. Only the same instruction pairs with one elsewhere.
    kind: str
    # C++ for the lanes that take part; None for the whole block.
    mask: Optional[str]


class Finder:
    def __init__(self, tokens: Tokens, functions: List[Function]) -> None:
        self.tokens = tokens
        self.of_calls: Dict[str, Set[Collective]] = {}
        # A function's callees stand before it.
        for function in functions:
            for name, body in [
                *function.lambdas(),
                *([] if function.is_kernel else [(function.name, function.body)]),
            ]:
                found = {
                    it for _, it in self.within(function, body) if it.mask in (None, ALL_LANES)
                }
                self.of_calls.setdefault(name, set()).update(found)

    def of_group(self, function: Function, name: str, kind: str) -> Optional[Collective]:
        text = self.tokens.spelt(function.whole)
        name = re.escape(name)
        if kind.startswith("arrive") or re.search(
            rf"\bthread_block (?:const )?(?:& )?{name} |\b{name} = [\w: ]*this_thread_block", text
        ):
            return Collective("barrier", None) if "sync" in kind or "arrive" in kind else None
        tile = re.search(
            rf"_tile < (\w+)[^>]*> (?:& )?{name} |\b{name} = [\w: ]*tiled_partition < (\w+) >", text
        )
        if tile and (tile[1] or tile[2]) == "32":
            return Collective(kind, ALL_LANES)
        return (
            Collective(kind, f"{name}.lanes()")
            if tile and not re.search(rf"\b{name} \. lanes", text)
            else None
        )

    def at(self, function: Function, at: int) -> Iterator[Collective]:
        tokens, word = self.tokens, self.tokens[at]
        instruction = IN_PTX.search(word) if word[0] == '"' else None
        if instruction and re.match(r"bar(rier)?\.(cta|sync)", instruction[1]):
            yield from [Collective("barrier", None)] if "," not in word else []
        elif instruction and re.search(r"(?i)0xf{8}|-1", word):
            yield Collective(instruction[1], ALL_LANES)
        if tokens[at + 1] not in ("(", "<"):
            return
        first = (
            tokens.spelt(tokens.split(tokens.inside(at + 1), ",")[0])
            if tokens[at + 1] == "("
            else ""
        )
        if word.startswith("__syncthreads"):
            yield Collective("barrier", None)
        elif WITH_MASK.fullmatch(word):
            yield Collective(word, ALL_LANES if FULL_MASK.fullmatch(first) or not first else first)
        elif word.startswith("dcuforge_WARP_"):
            yield Collective(word, ALL_LANES)
        elif tokens[at - 1] in (".", "->") and OF_GROUP.fullmatch(word):
            yield from filter(None, [self.of_group(function, tokens[at - 2], word)])
        elif ON_GROUP.fullmatch(word) and word not in self.of_calls:
            yield from filter(None, [self.of_group(function, first, word)])
        else:
            yield from self.of_calls.get(word, [])

    def within(self, function: Function, span: range) -> List[Tuple[int, Collective]]:
        return [(at, collective) for at in span for collective in self.at(function, at)]


def are_opposite(one: str, other: str) -> bool:
    flipped = " ".join(OPPOSITES.get(word, word) for word in one.split())
    negations = [f"! {one}", f"! ( {one} )", f"( {one} ) == 0", *([flipped] * (flipped != one))]
    return other in [*negations, *([one[:-1] + "1"] * one.endswith("== 0"))]


def forks(function: Function) -> Iterator[If]:
    """Each choice between two sides, however it is written."""
    tokens = function.tokens
    ifs = list(function.ifs())
    starting = {it.condition.start - 2: it for it in ifs}
    for fork in ifs:
        following = starting.get(fork.then.stop)
        pair = [tokens.spelt(it.condition) for it in (fork, following) if it]
        if fork.otherwise:
            yield fork
        elif function.ends_by_leaving(fork.then):
            yield fork._replace(otherwise=function.rest_of_block(fork.then.stop))
        elif following and (are_opposite(pair[0], pair[1]) or are_opposite(pair[1], pair[0])):
            yield fork._replace(otherwise=following.then)
    for at in (at for at in function.body if tokens[at] == "switch" and tokens[at + 1] == "("):
        body = tokens.inside(tokens.after(at + 1))
        cases = [it for it in tokens.outermost(body) if tokens[it] in ("case", "default")]
        for start, end in zip(cases, cases[1:]):
            yield If(tokens.inside(at + 1), range(start, end), range(end, body.stop))
    for at in (at for at in function.body if tokens[at] == "?"):
        sides, start = tokens.split(function.value_after(at), ":"), at
        while not re.fullmatch(r"[(\[{};,?:]|return|[-+*/%&|^]?=|", tokens[start - 1]):
            start = (
                tokens.partners.get(start - 1, start - 1)
                if tokens[start - 1] in ")]"
                else start - 1
            )
        if len(sides) > 1 and start < at:
            yield If(range(start, at), sides[0], range(sides[1].start, sides[-1].stop))


def check_fork(
    function: Function, fork: If, collectives: List[Tuple[int, Collective]], spreads: Spreads
) -> None:
    tokens = function.tokens
    on_first_side = {collective for at, collective in collectives if at in fork.then}
    set_inside = {
        it.name for side in (fork.then, fork.otherwise) for it in function.assignments(side)
    }
    spread, guarded = spreads.of(fork.condition), set()
    for at, collective in (
        (at, it) for at, it in collectives if at in fork.otherwise and it in on_first_side
    ):
        mask = collective.mask
        is_of_its_side = mask and (
            "activemask" in mask or set_inside.intersection(re.findall(r"\w+", mask))
        )
        if (
            spread == Spread.NONE
            or is_of_its_side
            or mask in guarded
            or mask
            and spread == Spread.BY_WARP
        ):
            continue
        guarded.add(mask)
        if (
            mask is None
            and spread >= Spread.BY_WARP
            or mask == ALL_LANES
            and spread == Spread.BY_LANE
        ):
            stop_in(
                tokens, fork, at, ("a warp's lanes" if mask else "a block's threads") + ON_TWO_SIDES
            )
        elif not {";", "="}.intersection(tokens[it] for it in tokens.outermost(fork.condition)):
            check = f"same_in_lanes({mask}, " if mask else "same_in_wavefront("
            value = "" if tokens[fork.condition.start - 2] == "switch" else "bool"
            tokens.surround(fork.condition, f"::dcuforge::layer::{check}{value}(", "))")


def stop_in(tokens: Tokens, fork: If, at: int, reason: str) -> None:
    """The condition is the one place that takes an expression,
    however the collective at `at` is written.
    """
    stop = stops.if_compiled(reason.format(f"line {tokens.lines[at].number}"))
    tokens.surround(tokens.split(fork.condition, ";")[-1], f"({stop}, ", ")")


def check(tokens: Tokens, functions: List[Function]) -> None:
    finder = Finder(tokens, functions)
    for function in functions:
        collectives = finder.within(function, function.body)
        if not collectives:
            continue
        spreads = Spreads(function)
        for fork in forks(function) if len(collectives) > 1 else []:
            check_fork(function, fork, collectives, spreads)
        arrivals = [at for at, _ in collectives if tokens[at].startswith("arrive")]
        for fork in (
            it for it in function.ifs() if arrivals and spreads.of(it.condition) >= Spread.SOME
        ):
            for at in (at for at in arrivals if fork.then.start <= at < fork.otherwise.stop):
                stop_in(tokens, fork, at, PART_OF_BLOCK)
