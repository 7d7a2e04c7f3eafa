"""Evaluates the preprocessor's conditions, as far as guards for a GPU's generation need."""

import re
from typing import Dict, Optional

from .text import NAME

# None for a macro that is known not to be defined.
Macros = Dict[str, Optional[str]]

DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
ARITHMETIC = re.compile(r"(?:(?!\*\*|<<)[\d\s()<>=!&|+*/%-]){1,1000}")
MAX_EXPANSIONS = 8


def holds(condition: str, macros: Macros, unknown: int) -> bool:
    """Any other macro has the value `unknown`, and is defined if that is not 0."""

    def is_defined(match: "re.Match[str]") -> str:
        name = match[1] or match[2]
        return str(int(macros[name] is not None) if name in macros else unknown)

    def value(match: "re.Match[str]") -> str:
        return f"({macros[match[0]] or 0})" if match[0] in macros else str(unknown)

    for _ in range(MAX_EXPANSIONS):
        condition = NAME.sub(value, DEFINED.sub(is_defined, condition[:1000]))
    condition = re.sub(r"(?<=\d)[uUlL]+", "", condition)
    if not ARITHMETIC.fullmatch(condition):
        return bool(unknown)
    for sign, word in [
        ("&&", " and "),
        (r"\|\|", " or "),
        ("!(?!=)", " not "),
        ("/", "//"),
        (r"\s", " "),
    ]:
        condition = re.sub(sign, word, condition)
    try:
        # Only digits and operators are left.
        return bool(eval(condition, {}))
    except (SyntaxError, TypeError, ArithmeticError, MemoryError):
        return bool(unknown)
