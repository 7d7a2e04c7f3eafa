"""Reads a compiler's command line."""

import os
import re
from typing import Dict, Iterator, List, Optional, Tuple

Env = Dict[str, str]

RUNTIME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
WORK = os.path.dirname(RUNTIME)
TREE = os.path.join(WORK, "tree")
SHIMS = os.path.join(WORK, "shims")

SOURCE_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".c")
INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
INCLUDE_FLAG = re.compile(r"(-I|-isystem|-idirafter|-iquote)(.*)")
TAKES_VALUE = re.compile(r"-([IDUoxB]|isystem|idirafter|iquote|include|imacros|M[FTQ]|X\w+|mllvm|-param)")


def output_of(args: List[str]) -> Optional[str]:
    return args[args.index("-o") + 1] if "-o" in args[:-1] else None


def flags_of(args: List[str]) -> Iterator[Tuple[str, ...]]:
    """Each flag together with its value, where that is the next argument."""
    rest = iter(args)
    for arg in rest:
        yield (arg, next(rest, "")) if TAKES_VALUE.fullmatch(arg) else (arg,)


def is_source(flag: Tuple[str, ...]) -> bool:
    return flag[0].lower().endswith(SOURCE_SUFFIXES) and flag[0][0] != "-"


def sources_of(args: List[str]) -> List[str]:
    return [flag[0] for flag in flags_of(args) if is_source(flag)]


def folder_of(flag: Tuple[str, ...]) -> Optional[str]:
    """The folder that a flag puts on the include path."""
    match = INCLUDE_FLAG.fullmatch("".join(flag))
    return match[2] if match else None


def is_hip(command: List[str]) -> bool:
    says_hip = any("".join(flag) == "-xhip" or is_source(flag) and flag[0][-4:] == ".hip" for flag in flags_of(command))
    return says_hip or "hipcc" in os.path.basename(command[0])


def is_within(path: str, folders: List[str]) -> bool:
    real = os.path.realpath(path) + "/"
    return any(real.startswith(folder + "/") for folder in folders)
