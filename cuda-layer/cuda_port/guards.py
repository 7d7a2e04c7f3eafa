"""Gives `__CUDA_ARCH__` a value.

HIP leaves it undefined, which would take the branches for the oldest cards, or none.

The value is 900, as a card of compute capability 9.0 has it and as the DCU's properties say.
Another is taken if that shows more of the kernels,
or avoids what cannot be translated and loses no code.
"""

import bisect
import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import dialect, stops
from .conditions import Macros, holds
from .text import NAME, Branch, Chain, chains_of, closing, masked, without_directives
from .unit import File, Unit

ARCH = "__CUDA_ARCH__"
COMPILERS = ["__CUDACC__", "__NVCC__"]
GENERATIONS = [900, 800, 750, 700, 610]
# hipify makes TORCH_HIP_VERSION of CUDA_VERSION.
VERSIONS = {
    "CUDART_VERSION": "12000",
    "CUDA_VERSION": "12000",
    "TORCH_HIP_VERSION": "12000",
    "__CUDACC_VER_MAJOR__": "12",
    "__CUDACC_VER_MINOR__": "0",
}
UNTRANSLATABLE = re.compile(
    r"wgmma|tcgen05|mbarrier|cluster|\.bulk|(?i:tensor_?map)|_fp[468]"
    r"|setmaxnreg|multimem|cuda::ptx|fence\.proxy|st\.async"
    r"|cudaGridDep|cudaTriggerProg|\bmma\.sp|m8n8k4[\w.]*f16|wmma\.|bar\w*\.arrive|cutlass|cute::"
)
TRAP = re.compile(
    r'\b__trap\b|\bassert\s*\(\s*(?:false|0|!\s*")|\basm\b[\w\s]*\(\s*"\s*(?:trap|brkpt)'
    r"|#\s*error|NO_DEVICE_CODE"
)
IDLE = re.compile(
    r"\b(?:__trap|(?:static_)?assert|printf|\w*UNUSED\w*|\w*ASSERT\w*|if)"
    r"\s*\((?:[^()]|\([^()]*\))*\)|\(void\)\s*\w+"
    r'|\basm\b[\w\s]*\(\s*"\s*(?:trap|brkpt)[^"]*"\s*\)|\breturn\s*;|\bNO_DEVICE_CODE\b|[;{}\s]'
)
DECLARATION = re.compile(r"(?:\b[\w:]+(?:<[^;]*>)?[\s*&]+)+\w+[\s\[\]\w]*(?:=[^;]*)?;")
KERNEL = re.compile(r"\b__global__\b[^;{]*\{")
DEFINE = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(?!\(|\w)([^\n]*)")


class Function(NamedTuple):
    # All that stands before its body.
    head: str
    start: int
    end: int


def functions_of(code: str) -> Iterator[Function]:
    done = 0
    for brace in re.finditer(r"\)[\w\s]*\{", code):
        if brace.start() >= done:
            head = code[
                max(done, *(code.rfind(mark, done, brace.start()) for mark in ";{}")) : brace.end()
            ]
            done = closing(code, brace.end() - 1)
            yield Function(head, brace.end(), done)


def is_idle(text: str) -> bool:
    return not IDLE.sub("", without_directives(text))


class Guard:
    """A chain of conditions that depends on the generation or on the toolkit's version."""

    def __init__(self, file: File, chain: Chain, text: str, function: Optional[Function]) -> None:
        self.file, self.chain, self.text, self.function = file, chain, text, function
        self.branches = list(chain.branches)
        if self.branches[-1].condition != "1":
            self.branches.append(Branch("1", chain.end, chain.end, chain.end))
        self.outer: Optional[Guard] = None
        self.inner: List[Guard] = []
        self.idle = {branch: self.is_idle(branch) for branch in self.branches}
        self.hiding = {
            branch for branch in self.branches if self.idle[branch] and self.hides(branch)
        }

    def body(self, branch: Branch) -> str:
        return self.text[branch.start : branch.end]

    def is_idle(self, branch: Branch) -> bool:
        body = self.body(branch)
        kernels = [
            body[head.end() : closing(body, head.end() - 1)] for head in KERNEL.finditer(body)
        ]
        if self.function or not kernels:
            return is_idle(body) and not DEFINE.search(body)
        return all(map(is_idle, kernels))

    def hides(self, branch: Branch) -> bool:
        """Whether a kernel would do nothing, or end in a trap, for taking this idle branch."""
        body = self.body(branch)
        if TRAP.search(body) or KERNEL.search(body):
            return True
        if not self.function or "__global__" not in self.function.head:
            return False
        rest = (
            self.text[self.function.start : self.chain.start]
            + self.text[self.chain.end : self.function.end]
        )
        is_whole_kernel = not all(self.idle.values()) and is_idle(
            DECLARATION.sub("", without_directives(rest))
        )
        return is_whole_kernel or bool(re.fullmatch(r"\s*return\s*;\s*", body))

    def taken(self, macros: Macros, unknown: int) -> Optional[Branch]:
        """None if an outer guard skips the whole chain."""
        around = self.outer.taken(macros, unknown) if self.outer else None
        if self.outer and not (around and around.start <= self.chain.start < around.end):
            return None
        return next(branch for branch in self.branches if holds(branch.condition, macros, unknown))

    def is_in_gpu_code(self) -> bool:
        """A macro may hide `__device__`.

        But the host has no use for a test of anything but versions.
        """
        tests_only_versions = set(NAME.findall(self.chain.conditions)) <= {"defined", *VERSIONS}
        return bool(
            self.function
            and (not tests_only_versions or re.search("(?i)device|global", self.function.head))
        )

    def is_untranslatable(self, branch: Branch) -> bool:
        words = UNTRANSLATABLE.finditer(self.text, branch.start, branch.end)
        return any(
            not any(it.chain.start < word.start() < it.chain.end for it in self.inner)
            for word in words
        )


class Outcome(NamedTuple):
    """Of one set of macros."""

    hiding: List[Tuple[Guard, Branch]]
    # The guards that give GPU code something to do, and those that give it nothing.
    working: Set[Guard]
    idle: Set[Guard]
    untranslatable: int


def guards_of(file: File, names: Set[str]) -> List[Guard]:
    chains = [it for it in chains_of(file.code) if names.intersection(NAME.findall(it.conditions))]
    chains = [
        it
        for it in chains
        if not dialect.HIP_MACRO.search(it.conditions.replace("TORCH_HIP_VERSION", ""))
    ]
    if not chains:
        return []
    text, functions = (
        masked(file.text, keeps_literals=True),
        list(functions_of(without_directives(file.code))),
    )
    starts = [function.start for function in functions]
    guards: Dict[Optional[Chain], Guard] = {}
    for chain in chains:
        before = functions[: bisect.bisect(starts, chain.start)][-1:]
        guard = guards[chain] = Guard(
            file, chain, text, next((it for it in before if chain.start < it.end), None)
        )
        outer = chain.parent
        while outer and outer not in guards:
            outer = outer.parent
        guard.outer = guards.get(outer)
        if guard.outer:
            guard.outer.inner.append(guard)
    return list(guards.values())


class Guards:
    def __init__(self, files: List[File]) -> None:
        definitions = [match for file in files for match in DEFINE.finditer(file.code)]
        names = {ARCH, *VERSIONS}
        # One level of macros may stand between a guard and what it tests.
        self.set_by_guards = {
            name for file in files for it in guards_of(file, names) for name, _ in self.defined(it)
        }
        names |= self.set_by_guards | {match[1] for match in definitions if ARCH in match[2]}
        self.constants: Macros = {match[1]: match[2].strip() or "1" for match in definitions}
        self.constants = {
            name: it for name, it in self.constants.items() if name in names or str(it).isdigit()
        }
        self.all = [guard for file in reversed(files) for guard in guards_of(file, names)]

    @staticmethod
    def defined(guard: Guard, branch: Optional[Branch] = None) -> Iterator[Tuple[str, str]]:
        start, end = (branch.start, branch.end) if branch else (guard.chain.start, guard.chain.end)
        return (
            (match[1], match[2].strip() or "1") for match in DEFINE.finditer(guard.text, start, end)
        )

    def outcome(self, generation: Optional[int], has_versions: bool) -> Outcome:
        """A guard that also tests other macros hides only if it does whatever those are."""
        macros: Macros = {
            **self.constants,
            **dict.fromkeys(self.set_by_guards),
            ARCH: str(generation or "") or None,
        }
        macros.update(VERSIONS if has_versions else dict.fromkeys(VERSIONS))
        for guard in self.all:
            branch = guard.taken(macros, 0)
            macros.update(self.defined(guard, branch) if branch else [])
        working: Set[Guard] = set()
        idle: Set[Guard] = set()
        hiding, untranslatable = [], 0
        for guard in self.all:
            taken = list(filter(None, (guard.taken(macros, unknown) for unknown in (0, 1))))
            untranslatable += any(map(guard.is_untranslatable, taken))
            if taken and all(branch in guard.hiding for branch in taken):
                hiding.append((guard, taken[0]))
            if taken and guard.is_in_gpu_code():
                (idle if all(guard.idle[branch] for branch in taken) else working).add(guard)
        return Outcome(hiding, working, idle, untranslatable)

    def best(self, has_versions: bool) -> Tuple[int, Outcome]:
        words = {word for guard in self.all for word in re.findall(r"\w+", guard.chain.conditions)}
        values = (self.constants.get(word) or word for word in words)
        named = {int(value) for value in values if re.fullmatch(r"(?:[5-9]|1\d)\d0", value)}
        outcomes = {
            it: self.outcome(it, has_versions)
            for it in [*GENERATIONS, *sorted(named, reverse=True)]
        }
        usual = outcomes[GENERATIONS[0]]
        lossless = [
            (generation, it)
            for generation, it in outcomes.items()
            if usual.working.isdisjoint(it.idle)
        ]
        return min(lossless, key=lambda choice: (len(choice[1].hiding), choice[1].untranslatable))


def stop_at(guard: Guard, branch: Branch) -> Tuple[int, int, str]:
    code = without_directives(guard.file.code)
    stub, first = (
        KERNEL.search(code, branch.start, branch.end),
        re.compile(r"\S").search(code, branch.start, branch.end),
    )
    at = stub.end() if stub else first.start() if first else len(code[: guard.chain.start].rstrip())
    place = f"{guard.file.original_name}:{guard.file.line_at(guard.chain.start)}"
    reason = (
        f"the guard at {place} hides this code, and no one value of {ARCH} shows all of the kernels"
    )
    return at, at, f" {stops.if_compiled(reason)}; " if stub or guard.function else ""


def rename(
    file: File, names: List[str], spans: List[Tuple[int, int]]
) -> Iterator[Tuple[int, int, str]]:
    # A source that knows this name means the real one.
    pattern = re.compile(
        r"\b(?:{})\b".format(
            "|".join(it for it in names if not ("HIP" in it and it in file.original))
        )
    )
    uses = (use for start, end in spans for use in pattern.finditer(file.code, start, end))
    return (
        (*use.span(), "__HIPCC__" if use[0] in COMPILERS else "DCUFORGE_" + use[0]) for use in uses
    )


def settle(unit: Unit) -> None:
    guards = Guards(unit.files)
    # Branches for a newer toolkit may need what HIP lacks.
    # So they are taken only if GPU code would miss them.
    without, with_versions = (
        guards.outcome(GENERATIONS[0], has_versions) for has_versions in (False, True)
    )
    has_versions = len(without.hiding) > len(with_versions.hiding) or bool(
        without.idle & with_versions.working
    )
    generation, outcome = guards.best(has_versions)
    hidden_on_hip = [guard for guard, _ in guards.outcome(None, False).hiding]
    names = [ARCH, *(VERSIONS if has_versions else [])]
    for file in unit.files:
        if dialect.knows_hip(file) or file.is_left_alone:
            # Its author has chosen the branches for HIP, but cannot have meant a kernel to vanish.
            hidden = [guard for guard in hidden_on_hip if guard.file is file]
            edits = list(
                rename(file, names, [(guard.chain.start, guard.chain.end) for guard in hidden])
            )
        else:
            edits = list(rename(file, [*names, *COMPILERS], [(0, len(file.code))]))
        file.edit(
            [
                *edits,
                *(stop_at(guard, branch) for guard, branch in outcome.hiding if guard.file is file),
            ]
        )
    used = [name for name in names if unit.has(rf"\bDCUFORGE_{name}\b")]
    unit.source.prelude += [
        f"#define DCUFORGE_{name} {VERSIONS[name]}" for name in used if name != ARCH
    ]
    if ARCH in used:
        unit.source.prelude += [
            "#ifdef __HIP_DEVICE_COMPILE__",
            f"#define DCUFORGE_{ARCH} {generation}",
            "#endif",
        ]
