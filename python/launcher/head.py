"""Finds the toolchain's headers that a source includes before its first line of code, up to the last of torch's.

Only that very sequence gives the plain compile's object: another order, or one header more, can change its host code.
The project's own headers are written into one text without their code, and the real preprocessor picks the branches.
"""

import os
import re
from typing import Callable, Dict, List, NamedTuple, Optional, Set, Tuple

from compilation import read_bytes
from inputs import is_users

COMMENT_OR_LITERAL = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*")', re.S)
DIRECTIVE = re.compile(r"\s*#\s*(\w*)\s*(.*?)\s*$")
NAME = re.compile(r"[A-Za-z_]\w*")
# It may look beside the file that asks, and the outline lies elsewhere.
LOCAL_PROBE = re.compile(r"__has_include\w*\s*\(\s*[^<\s]")
LATER_BRANCHES = ("elif", "elifdef", "elifndef", "else")
# By how much precompiling up to one of them saves.
HEAVY_HEADERS = (re.compile(r".(torch/|ATen/ATen\.h)"), re.compile(r".(ATen|THH)/"))
EXTENSION, TORCH = "<torch/extension.h>", "<torch/torch.h>"
# Beside one of these, no other header of torch's takes long.
WHOLE_OF_TORCH = (EXTENSION, TORCH, "<torch/all.h>")
# Each includes the next. One of them stands for a file's list only if the list has no other large header.
PARTS_OF_TORCH = ("<torch/script.h>", "<torch/types.h>", "<ATen/ATen.h>")
SMALL_OF_TORCH = ("<torch/library.h>", "<torch/serialize/tensor.h>")
# None of these configures torch's headers, as another library's might.
MAY_FOLLOW_TORCH = re.compile(
    r"<(\w+|(torch|ATen|c10|TH\w*|pybind11|hip|hipcub|thrust|sys)/.*"
    r"|(Python|assert|ctype|errno|float|inttypes|limits|math|omp|std\w+|string|time|unistd)\.h)>"
)
MAX_STEPS = 5000
MAX_DEPTH = 30


class Head(NamedTuple):
    includes: List[str]
    # The macros that the project tests and defines on the way.
    tested: Set[str]
    defined: Set[str]


class Outline:
    """A source's directives, each after a mark that survives preprocessing."""

    def __init__(self, source: str, search_path: List[str]) -> None:
        self.search_path = search_path
        self.lines: List[str] = []
        self.steps: List[Tuple[str, List[str]]] = []
        self.add_file(source, 0)

    def mark(self, kind: str, details: List[str]) -> int:
        """Returns the step's number."""
        self.lines.append(f"dcuforge_step_{len(self.steps)}")
        self.steps.append((kind, details))
        return len(self.steps) - 1

    def add_condition(self, number: int, condition: str) -> None:
        """The step of an #if stands for all its branches."""
        kind, names = self.steps[number]
        self.steps[number] = (
            "code" if LOCAL_PROBE.search(condition) else kind,
            names + NAME.findall(condition),
        )

    def own_header(self, name: str, includer: str) -> Optional[str]:
        beside = os.path.join(os.path.dirname(includer), name[1:-1])
        if name[0] == '"' and os.path.isfile(beside):
            return beside
        found = next(
            filter(
                os.path.isfile, (os.path.join(folder, name[1:-1]) for folder in self.search_path)
            ),
            None,
        )
        return found if found and is_users(found) else None

    def add_include(self, name: str, includer: str, depth: int) -> None:
        is_literal = re.fullmatch(r'<[^>]+>|"[^"]+"', name)
        own = self.own_header(name, includer) if is_literal else None
        if own and depth < MAX_DEPTH and len(self.steps) < MAX_STEPS:
            self.add_file(own, depth + 1)
        else:
            self.mark("include" if is_literal and not own else "code", [f"<{name[1:-1]}>"])

    def add_file(self, path: str, depth: int) -> None:
        text = re.sub(r"\\\r?\n", "", read_bytes(path).decode("utf-8-sig", errors="replace"))
        once = f"dcuforge_once_{os.stat(path).st_ino}"
        self.lines.append(f"#ifndef {once}")
        open_tests: List[int] = []
        for line in COMMENT_OR_LITERAL.sub(lambda match: match[1] or " ", text).split("\n"):
            directive = DIRECTIVE.match(line)
            word, rest = directive.groups() if directive else (None, line.strip())
            if word in ("if", "ifdef", "ifndef"):
                open_tests.append(self.mark("test", []))
                self.add_condition(open_tests[-1], rest)
            elif word in LATER_BRANCHES and open_tests:
                self.add_condition(open_tests[-1], rest)
            elif word == "endif" and open_tests:
                open_tests.pop()
            elif word in ("define", "undef"):
                self.mark(
                    "code" if LOCAL_PROBE.search(rest) else "define", NAME.findall(rest) or [""]
                )
            elif (word, rest) == ("pragma", "once"):
                line = f"#define {once}"
            elif word == "line":
                continue
            elif word == "include":
                self.add_include(rest, path, depth)
                continue
            else:
                if (word or rest) and not self.ends_in_code():
                    self.mark("code", [])
                if (word or rest) and not open_tests:
                    break
                continue
            self.lines.append(line)
        self.lines.append("#endif")

    def ends_in_code(self) -> bool:
        return self.lines[-1].startswith("dcuforge_step") and self.steps[-1][0] == "code"

    def taken_steps(self, preprocess: Callable[[str], str]) -> List[Tuple[str, List[str]]]:
        if not any(kind == "test" for kind, _ in self.steps):
            return self.steps
        numbers = re.findall(r"dcuforge_step_(\d+)", preprocess("\n".join(self.lines) + "\n"))
        return [self.steps[int(number)] for number in numbers]

    def head(self, preprocess: Callable[[str], str]) -> Optional[Head]:
        if not any(kind == "include" and is_heavy(details[0]) for kind, details in self.steps):
            return None
        taken = self.taken_steps(preprocess) + [("code", [])]
        taken = taken[: [kind for kind, _ in taken].index("code")]
        for heavy in HEAVY_HEADERS:
            ends = [
                at
                for at, (kind, details) in enumerate(taken)
                if kind == "include" and heavy.match(details[0])
            ]
            if ends:
                return head_of(taken[: ends[-1] + 1])
        return None


def is_heavy(name: str) -> bool:
    return any(heavy.match(name) for heavy in HEAVY_HEADERS)


def head_of(steps: List[Tuple[str, List[str]]]) -> Head:
    bodies: Dict[str, List[str]] = {}
    for kind, names in steps:
        if kind == "define":
            bodies.setdefault(names[0], []).extend(names[1:])
    tested = {name for kind, names in steps if kind == "test" for name in names}
    for _ in bodies:
        tested.update([inner for name in tested for inner in bodies.get(name, [])])
    includes = [names[0] for kind, names in steps if kind == "include"]
    return Head(list(dict.fromkeys(includes)), tested, set(bodies))


def largest_of(includes: List[str]) -> Optional[str]:
    heavy = [name for name in includes if HEAVY_HEADERS[0].match(name)]
    if len(heavy) == 1:
        return heavy[0]
    are_all_known = set(heavy) <= {*PARTS_OF_TORCH, *SMALL_OF_TORCH}
    ranked = WHOLE_OF_TORCH + PARTS_OF_TORCH if are_all_known else WHOLE_OF_TORCH
    return next((name for name in ranked if name in heavy), None)


def with_torch_first(head: Head, is_extension: bool) -> Head:
    """The largest of torch's headers alone, so that files with other lists of includes share it.

    In an extension, torch.h is extension.h.
    """
    includes = [EXTENSION if is_extension and name == TORCH else name for name in head.includes]
    largest = largest_of(includes)
    if largest and all(map(MAY_FOLLOW_TORCH.fullmatch, includes[: includes.index(largest)])):
        return head._replace(includes=[largest])
    return head
