"""What can be translated only once macros are expanded.

Each line that changes is written back, expanded.
"""

import re
from typing import Callable, Dict, Iterator, List

from . import collectives, limits, spin_waits, splice
from .functions import device_functions
from .text import DIRECTIVE, edited
from .tokens import Tokens
from .unit import File, Unit

ASM = r"\b(?:asm|__asm|__asm__)\b"
WANTED = re.compile("|".join([ASM, limits.WORDS, collectives.WORDS, spin_waits.WORDS]))


def preprocessed(unit: Unit, preprocess: Callable[[Dict[str, str], List[str]], str]) -> Tokens:
    def without_line_marks(file: File) -> str:
        marks = (it for it in DIRECTIVE.finditer(file.code) if it[1] == "line" or it[1].isdigit())
        return edited(file.text, ((*mark.span(), "") for mark in marks))

    texts = {
        file.path: file.named(str(at), without_line_marks(file))
        for at, file in enumerate(unit.files)
    }
    foreign = {include.name for file in unit.files for include in file.foreign_includes()}
    return Tokens(preprocess(texts, sorted(foreign | {"hip/hip_runtime.h"})), WANTED)


def diff_of(file: File, before: str) -> Iterator[str]:
    """Each line keeps its number, so lines are compared in pairs."""
    pairs = zip(before.split("\n"), file.text.split("\n"))
    changed = [(number, old, new) for number, (old, new) in enumerate(pairs, 1) if old != new]
    if changed:
        yield f"--- {file.original_name}\n+++ {file.original_name}\n"
    for number, old, new in changed:
        yield f"@@ -{number} +{number} @@\n-{old}\n+{new}\n"


def translate(
    unit: Unit, lanes: int, preprocess: Callable[[Dict[str, str], List[str]], str]
) -> None:
    has_asm = unit.has(ASM)
    checks_threads = lanes == 32 and not unit.env.get("DCUFORGE_TRUST_SYNC")
    may_spin = unit.has(spin_waits.WORDS) and unit.has(r"\b(while|for)\b")
    may_diverge = unit.has(collectives.WORDS) and unit.has(r"\b(if|switch)\b|\?")
    if not (has_asm or unit.has(limits.WORDS) or checks_threads and (may_spin or may_diverge)):
        return
    tokens = preprocessed(unit, preprocess)
    if has_asm:
        # Its table would slow every other compile.
        from .ptx import statements

        statements.translate(unit, tokens)
    limits.refuse(tokens, lanes)
    if checks_threads:
        functions = device_functions(tokens)
        collectives.check(tokens, functions)
        spin_waits.check(tokens, functions)
    before = [file.text for file in unit.files]
    splice.write_back(unit, tokens)
    unit.diff += [part for file, text in zip(unit.files, before) for part in diff_of(file, text)]
