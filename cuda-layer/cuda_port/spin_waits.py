"""Finds spin locks and spin-waits: loops in which a thread waits for another.

While a lane of a wavefront is in a loop, the lanes that have left or skipped it stand still.
If the awaited thread is one of those, the loop never ends. Two forms can be made safe, provably.
At any other the build stops.
"""

import re
from typing import Iterator, List, NamedTuple, Set

from . import stops
from .functions import IS_NAME, Function, If, Loop
from .tokens import Tokens

WORDS = r"\bvolatile\b|\batomic|__ldc[gv]|_atomic_load|__threadfence|__nanosleep"
ATOMIC = re.compile(r"atomic(CAS|Exch|Add|Sub|Or|And|Xor|Max|Min|Inc|Dec)(?:_block|_system)?")
ADDS = re.compile(r"atomic(?:Add|Sub|Inc|Dec)\w*|fetch_(?:add|sub)")
READS = re.compile(r"__ldc[gv]|__nv_atomic_load\w*|__atomic_load\w*")
OF_ATOMIC_OBJECT = re.compile(r"load|exchange|test|test_and_set|compare_exchange_\w+|fetch_\w+")
POLLS_IN_PTX = re.compile(
    r'".*\b(?:ld[\w.]*\.(?:volatile|acquire|relaxed|c[gv])|atom[\w.]*\.(?:cas|exch))\b.*', re.S
)
CONSTANT = re.compile(r"-? ?\d\w*|true|false|nullptr|[A-Z][A-Z_\d]*")
BARRIER = re.compile(r"(?:__syncthreads\w*|\w+ \. sync|\w+ :: sync) \(")
ONLY_FENCES = re.compile(r"(?:[;{} ]|__threadfence\w* \( \))*")
ONLY_PAUSES = re.compile(
    r"[{ ]*(?:(?:__threadfence\w*|__nanosleep|dcuforge__syncwarp) \([^()]*\)[;} ]*)+"
)
ONE_THREAD = re.compile(
    r"(?:\( )?(?:threadIdx \. x|\w+ \. thread_rank \( \)|tid) == \d+(?: \))?(?: && [^|]*)?"
)
REASON = "a thread waits here for another, which may be in its own wavefront and then cannot run"


class Read(NamedTuple):
    """Of memory that other threads change."""

    at: int
    # What says where, and what is expected there.
    operands: Set[str]
    # Whether it takes a number from a counter, so that each round gets further.
    counts: bool = False
    swaps: bool = False


def watched_names(tokens: Tokens, span: range) -> Set[str]:
    """The variables that are declared volatile or atomic."""
    found = set()
    for start in (at for at in span if tokens[at] in ("volatile", "atomic", "atomic_ref")):
        at, depth = start + 1, 0
        while tokens[at] not in ("", ";", "{", "(", ")", "[", "=") and (
            depth > 0 or tokens[at] != ","
        ):
            at, depth = at + 1, depth + tokens[at].count("<") - tokens[at].count(">")
        if tokens[at - 1] not in ("volatile", "int", "unsigned") and IS_NAME.fullmatch(
            tokens[at - 1]
        ):
            found.add(tokens[at - 1])
    return found


class Watcher:
    def __init__(self, function: Function, watched: Set[str], polling: Set[str]) -> None:
        """`polling` names the functions that return such a read."""
        self.function, self.tokens, self.polling = function, function.tokens, polling
        self.watched = watched | watched_names(self.tokens, function.whole)

    def reads(self, span: range) -> Iterator[Read]:
        tokens, names_in = self.tokens, self.function.names_in
        for at in span:
            word, is_call, is_member = (
                tokens[at],
                tokens[at + 1] == "(",
                tokens[at - 1] in (".", "->"),
            )
            arguments = tokens.split(tokens.inside(at + 1), ",") if is_call else []
            operands = names_in(tokens.inside(at + 1)) if is_call else set()
            amount = tokens.spelt(arguments[0 if is_member else -1]) if is_call else ""
            counts = bool(ADDS.fullmatch(word)) and not re.fullmatch(r"0[.uUlLf0]*", amount)
            if is_call and is_member and OF_ATOMIC_OBJECT.fullmatch(word):
                target = self.function.target_before(at - 1)
                if target is not None and tokens[target] in self.watched:
                    yield Read(
                        at,
                        operands | names_in(range(target, at)),
                        counts,
                        word.startswith("compare"),
                    )
            elif is_call and (
                ATOMIC.fullmatch(word) or READS.fullmatch(word) or word in self.polling
            ):
                yield Read(at, operands, counts, "CAS" in word)
            elif POLLS_IN_PTX.fullmatch(word):
                inputs = tokens.split(self.function.value_after(at), ":")[2:3]
                yield Read(
                    at, {name for it in inputs for name in names_in(it)}, swaps=".cas" in word
                )
            elif word == "volatile" and "asm" not in tokens[at - 1]:
                yield Read(
                    at,
                    names_in(self.function.value_after(at))
                    | names_in(range(at, min(at + 12, span.stop))),
                )
            elif word in self.watched:
                end = tokens.after(at + 1) if tokens[at + 1] == "[" else at + 1
                if tokens[end] not in ("=", ".") and tokens[at - 1] != "&":
                    yield Read(at, names_in(range(at, end)))

    def deciding(self, loop: Loop) -> List[range]:
        """The expressions on which the loop's end depends."""
        function, tokens = self.function, self.tokens
        ifs = [it for it in function.ifs() if it.condition.start in loop.body]
        sides = {it: range(it.then.start, it.otherwise.stop) for it in ifs}
        found = [
            loop.condition,
            *(
                it.condition
                for it in ifs
                if {"break", "return", "goto"} & set(tokens.words[sides[it].start : sides[it].stop])
            ),
        ]
        assignments = list(function.assignments(loop.repeated))
        names: Set[str] = set()
        for span in found:
            for name in function.names_in(span) - names:
                names.add(name)
                for assignment in (it for it in assignments if it.name == name):
                    found += [
                        assignment.value,
                        *(it.condition for it in ifs if assignment.at in sides[it]),
                    ]
        return found

    def awaited(self, loop: Loop) -> List[Read]:
        """Empty if the loop gets further by itself."""
        function, tokens = self.function, self.tokens
        all_reads = list(self.reads(loop.repeated))
        # A fence makes the compiler read a plain variable again.
        if not all_reads and loop.condition and ONLY_PAUSES.fullmatch(tokens.spelt(loop.body)):
            all_reads = [Read(loop.condition.start, function.names_in(loop.condition))]
        if not all_reads or BARRIER.search(tokens.spelt(loop.repeated)):
            return []
        spans = self.deciding(loop)
        reads = [read for read in all_reads if any(read.at in span for span in spans)]
        assignments = list(function.assignments(loop.repeated))
        reset = {
            it.name
            for it in assignments
            if not it.is_update and CONSTANT.fullmatch(tokens.spelt(it.value))
        }
        moving = {it.name for it in assignments} - reset
        # A failed compare_exchange updates its first argument.
        moving |= {
            tokens[it.at + 2] for it in reads if tokens[it.at].startswith("compare_exchange")
        } - reset
        deciding_names = {name for span in spans for name in function.names_in(span)}
        is_counted = any(it.is_update and it.name in deciding_names for it in assignments)
        if is_counted or any(
            read.counts or read.swaps and read.operands & moving for read in reads
        ):
            return []
        return [read for read in reads if not read.operands & moving]

    def releases_within(self, loop: Loop, awaited: List[Read]) -> bool:
        """Whether each round tries a lock, and the thread that gets it frees it in that round."""
        tokens, read = self.tokens, awaited[0]
        later = (
            at
            for at in loop.body
            if at > read.at and tokens[at] == "atomicExch" and tokens[at + 1] == "("
        )
        lock = tokens.spelt(tokens.split(tokens.inside(read.at + 1), ",")[0])
        gives_back = any(
            tokens.spelt(tokens.split(tokens.inside(at + 1), ",")[0]) == lock for at in later
        )
        leaves = {"break", "return", "goto", "continue"}.intersection(
            tokens[at] for at in loop.body
        )
        return (
            len(awaited) == 1
            and read.at in loop.body
            and gives_back
            and not leaves
            and bool(loop.condition)
        )

    def keep_together(self, loop: Loop) -> None:
        """No lane leaves before the last, so the release stays within the loop."""
        tokens = self.tokens
        condition = f"bool({tokens.text(loop.condition)})"
        first = "true" if tokens[loop.whole.start] == "do" else condition
        head = (
            f"for (bool dcuforge_goes_on = {first}; "
            "::dcuforge::layer::in_any_lane(dcuforge_goes_on); "
        )
        head += (
            f"dcuforge_goes_on = dcuforge_goes_on && {condition}) if (!dcuforge_goes_on) {{}} else "
        )
        tokens.replace(range(loop.whole.start, loop.body.start), head)
        tokens.replace(range(loop.body.stop, loop.whole.stop), "")

    def start_before_barrier(self, loop: Loop) -> List[If]:
        """The branches around a loop that keeps no other lane from work before the next barrier,
        the outermost last.

        The loop itself is the first. Empty if it may keep one.
        """
        tokens = self.tokens
        around = [
            it
            for it in self.function.ifs()
            if it.then.start <= loop.whole.start < it.otherwise.stop
        ]
        found, end = [If(loop.condition, loop.whole, range(0))], loop.whole.stop
        for fork in reversed(around):
            if self.is_barrier(end):
                break
            is_last = ONLY_FENCES.fullmatch(tokens.spelt(range(end, fork.then.stop)))
            if fork.otherwise or not (
                is_last or ONE_THREAD.fullmatch(tokens.spelt(fork.condition))
            ):
                return []
            found, end = [*found, fork], fork.then.stop
        return found if self.is_barrier(end) else []

    def is_barrier(self, at: int) -> bool:
        text = self.tokens.spelt(range(at, at + 12))
        return bool(BARRIER.match(re.sub(r"^(?:__threadfence\w* \( \) ; |; )*", "", text)))

    def check(self, loop: Loop) -> None:
        awaited, tokens = self.awaited(loop), self.tokens
        if not awaited:
            return
        if self.releases_within(loop, awaited) and tokens[loop.whole.start] != "for":
            return self.keep_together(loop)
        path = self.start_before_barrier(loop)
        # The first of these must not be moved before what other lanes do earlier.
        start = loop.whole.start if len(path) < 2 else path[-1].condition.start - 2
        first = "::dcuforge::layer::converge()" if path else stops.if_compiled(REASON)
        if tokens[start - 1].startswith("_Pragma"):
            start -= 1
        tokens.put_before(start, f"if ({first}, false) {{}} else ")


def check(tokens: Tokens, functions: List[Function]) -> None:
    gaps = zip(
        [0, *(it.whole.stop for it in functions)],
        [*(it.whole.start for it in functions), len(tokens)],
    )
    watched = {name for start, end in gaps for name in watched_names(tokens, range(start, end))}
    polling: Set[str] = set()
    for function in functions:
        watcher = Watcher(function, watched, polling)
        reads, loops = list(watcher.reads(function.body)), list(function.loops())
        for loop in loops:
            watcher.check(loop)
        returns = any(tokens[at] == "return" and tokens[at + 1] != ";" for at in function.body)
        if returns and reads and not loops and not any(read.counts for read in reads):
            polling.add(function.name)
