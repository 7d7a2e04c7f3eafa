"""Reads a compiler's command line."""

import os
import re
from typing import Dict, Iterator, List, Optional, Tuple

Env = Dict[str, str]

RUNTIME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
WORK = os.path.dirname(RUNTIME)
TREE = os.path.join(WORK, "tree")
SHIMS = os.path.join(WORK, "shims")
# The copies that the CUDA layer has translated. They count as the project's own files, but no step may pack them.
PORTED = os.path.join(WORK, "ported")
OWN = [TREE, PORTED]

SOURCE_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".c")
INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
INCLUDE_FLAG = re.compile(r"(-I|-isystem|-idirafter|-iquote)(.*)")
TAKES_VALUE = re.compile(
    r"-([IDUoxB]|isystem|idirafter|iquote|include|imacros|M[FTQ]|X\w+|mllvm|-param|-output)"
)
JOINED_OUTPUT = re.compile(r"(?:-o(?!ffload-)|--output=)(.+)")


def flags_of(args: List[str]) -> Iterator[Tuple[str, ...]]:
    """Each flag together with its value, where that is the next argument. Any spelling of the output gives -o."""
    rest = iter(args)
    for arg in rest:
        joined_output = JOINED_OUTPUT.fullmatch(arg)
        if joined_output:
            yield ("-o", joined_output[1])
        elif TAKES_VALUE.fullmatch(arg):
            yield ("-o" if arg == "--output" else arg, next(rest, ""))
        else:
            yield (arg,)


def output_of(args: List[str]) -> Optional[str]:
    """Of several, the compiler takes the last."""
    outputs = [flag[1] for flag in flags_of(args) if flag[0] == "-o" and flag[1]]
    return outputs[-1] if outputs else None


def is_source(flag: Tuple[str, ...]) -> bool:
    return flag[0].lower().endswith(SOURCE_SUFFIXES) and flag[0][0] != "-"


def sources_of(args: List[str]) -> List[str]:
    return [flag[0] for flag in flags_of(args) if is_source(flag)]


def folder_of(flag: Tuple[str, ...]) -> Optional[str]:
    """The folder that a flag puts on the include path."""
    match = INCLUDE_FLAG.fullmatch("".join(flag))
    return match[2] if match else None


def is_hip(command: List[str]) -> bool:
    says_hip = any(
        "".join(flag) == "-xhip" or is_source(flag) and flag[0][-4:] == ".hip"
        for flag in flags_of(command)
    )
    return says_hip or "hipcc" in os.path.basename(command[0])


def is_within(path: str, folders: List[str]) -> bool:
    real = os.path.realpath(path) + "/"
    return any(real.startswith(folder + "/") for folder in folders)
