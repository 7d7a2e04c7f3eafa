"""One pass of a clang compile, and a survey of the headers that it begins with.

A survey preprocesses those headers once, and notes every name in them. A macro that is not among them
cannot reach the headers, so it neither splits nor forbids a precompiled header.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import words
from compilation import Compilation, has_succeeded, read_bytes
from dcuforge_plan import Plan
from head import NAME, Head, Outline, with_torch_first
from inputs import is_users, note_inputs, still_hold
from store import Shelf, key_of, mark_used, write_whole

FOLDER = os.path.join(words.WORK, "precompiled")
ABOUT_ONE_FILE = re.compile(r"-([co]|M[DPFTQ]|cuid=.*)")
# clang 20 rejects its own precompiled headers from C++20 on.
FORBIDDING = re.compile(
    r"-g(?!0$)|-Xarch|--(cuda|offload)-(device|host)-only|--(offload-arch|amdgpu-target)=.*,|-imacros|-iquote|-Wp,"
    r"|--genco|--?std=(c|gnu)\+\+2"
)
# torch 2.0 passes the second.
TARGET_FLAGS = ("--offload-arch=", "--amdgpu-target=")
# A shim's header that stays out of the precompiled one.
AFTER_TORCH = "-includeafter-torch/"
DEVICE_ONLY = ("--cuda-device-only",)
WARNING = re.compile(r"-W[^,]*")
NOT_IN_A_NAME = bytes(byte if chr(byte).isalnum() and byte < 128 or chr(byte) == "_" else 32 for byte in range(256))
LINE_MARK = re.compile(rb'(?m)^# \d+ "((?:[^"\\]|\\.)*)"')

Flag = Tuple[str, ...]
Defines = Dict[str, Optional[str]]


class Survey(NamedTuple):
    facts: Dict[str, Any]
    # Each between spaces.
    names: bytes

    @property
    def key(self) -> str:
        return key_of([self.facts["inputs"]["signature"], self.facts["defines"]])

    @property
    def defining_flags(self) -> List[Flag]:
        """Those of the compile's macros that reach the headers."""
        defines = self.facts["defines"].items()
        return [(f"-U{name}" if value is None else f"-D{name}={value}",) for name, value in defines]


def is_define(flag: Flag) -> bool:
    return flag[0][:2] in ("-D", "-U")


def defines_of(flags: List[Flag]) -> Defines:
    """What each macro is in the end; None for one that is undefined."""
    defines: Defines = {}
    for text in ("".join(flag) for flag in flags if is_define(flag)):
        name, is_valued, value = text[2:].partition("=")
        defines[name] = None if text[1] == "U" else value if is_valued else "1"
    return defines


def reaching(defines: Defines, names: bytes) -> Defines:
    def is_among(name: str, names: bytes) -> bool:
        return os.fsencode(f" {name.partition('(')[0]} ") in names

    reached: Defines = {}
    while True:
        more = {name: value for name, value in defines.items() if name not in reached and is_among(name, names)}
        if not more:
            return dict(sorted(reached.items()))
        reached.update(more)
        names = os.fsencode(" {} ".format(" ".join(NAME.findall(" ".join(filter(None, more.values()))))))


def is_strict(flags: List[Flag]) -> bool:
    return any(flag[0].startswith("-Werror") for flag in flags)


def shaping(flags: List[Flag], is_hip: bool) -> List[Flag]:
    """The flags that shape a precompiled header. Folders of the project and of shims count by what is found there."""
    is_lax = not is_strict(flags)
    level = ["-O3" if is_hip else "-O0", *(flag[0] for flag in flags if flag[0].startswith("-O"))][-1]
    kept: List[Flag] = [("-O3" if level in ("-O1", "-O2") else level,)]
    for flag in flags:
        folder = words.folder_of(flag)
        is_own = folder is not None and (is_users(folder + "/") or words.is_within(folder, [words.SHIMS]))
        if not (is_own or is_define(flag) or flag[0].startswith("-O") or WARNING.fullmatch(flag[0]) and is_lax):
            kept.append(flag)
    return kept


def unescaped(match: "re.Match[bytes]") -> bytes:
    return bytes([int(match[1], 8)]) if len(match[1]) == 3 else match[1]


def run(call: Compilation, flags: List[Flag], more: List[str], file: str) -> "subprocess.CompletedProcess[bytes]":
    language = ["-x", "hip" if call.is_hip else "c++"]
    command = [call.command[0], *(word for flag in flags for word in flag), *more, *language, "-c", file]
    return subprocess.run(command, env=call.env, capture_output=True)


class Pass:
    def __init__(self, call: Compilation, plan: Plan, flags: List[Flag], selector: List[str], head: Head) -> None:
        """`selector` goes before a flag that is for this pass alone."""
        assert plan.cache
        self.call, self.flags, self.selector, self.head = call, flags, selector, head
        shape = [plan.toolchain, call.tool_state(), shaping(flags, call.is_hip), plan.torch_first]
        key = key_of([*shape, head.includes])
        self.shelf = Shelf(plan.cache, "headers-" + key)
        self.header = Path(FOLDER, key + ".h")
        if not self.header.exists():
            write_whole(self.header, "".join(f"#include {name}\n" for name in head.includes).encode())

    @property
    def is_for_device(self) -> bool:
        return DEVICE_ONLY in self.flags

    def apart_from_tree(self, plan: Plan) -> "Pass":
        """It gives the same precompiled header, even while the tree is being replaced."""

        def kept(flags: List[Flag]) -> List[Flag]:
            return [flag for flag in flags if not words.is_within(words.folder_of(flag) or "/", words.OWN)]

        command = [self.call.command[0], *(word for flag in kept(self.call.flags) for word in flag)]
        return Pass(Compilation(command, self.call.env), plan, kept(self.flags), self.selector, self.head)

    def survey(self) -> Optional[Survey]:
        for path, facts, names in self.shelf.entries():
            is_same = facts["defines"] == reaching(defines_of(self.flags), names)
            if is_same and still_hold(facts["inputs"], self.call.search_path()):
                mark_used(path)
                return Survey(facts, names)
        return None

    def take_survey(self) -> Optional[Survey]:
        result = run(self.call, self.flags, ["-E", "-dD"], str(self.header))
        marked = {re.sub(rb"\\([0-7]{3}|.)", unescaped, name) for name in set(LINE_MARK.findall(result.stdout))}
        files = {os.fsdecode(name) for name in marked if not name.startswith(b"<")} - {str(self.header)}
        if not has_succeeded(result) or any(map(is_users, files)):
            return None
        texts = {file: read_bytes(file) for file in files}
        names = b" %s " % b" ".join(set(b" ".join(texts.values()).translate(NOT_IN_A_NAME).split()))
        # What precedes the first real file is predefined.
        start = next(mark.end() for mark in LINE_MARK.finditer(result.stdout) if os.fsdecode(mark[1]) in files)
        macros = sorted({name.decode() for name in re.findall(rb"\n#(?:define|undef) (\w+)", result.stdout[start:])})
        inputs = note_inputs(texts, self.call.search_path())
        if not inputs:
            return None
        facts = {"defines": reaching(defines_of(self.flags), names), "macros": macros, "inputs": inputs}
        self.shelf.add(inputs, facts, names)
        return Survey(facts, names)

    def suits(self, survey: Survey) -> bool:
        """A precompiled header comes before all that the project defines and tests."""
        is_reached = reaching(dict.fromkeys(self.head.defined), survey.names)
        return not is_reached and self.head.tested.isdisjoint(survey.facts["macros"])


def passes_of(call: Compilation, plan: Plan) -> List[Pass]:
    """Those that begin with torch's headers."""
    flags = [flag for flag in call.flags if not ABOUT_ONE_FILE.fullmatch(flag[0]) and not words.is_source(flag)]
    if plan.torch_first:
        flags = [flag for flag in flags if not flag[0].startswith(AFTER_TORCH)]
    targets = [flag for flag in flags if flag[0].startswith(TARGET_FLAGS)]
    is_clang = bool(targets) if call.is_hip else call.command[0] == plan.host_clang
    if not is_clang or call.sources[0].endswith(".c") or any(FORBIDDING.match(flag[0]) for flag in flags):
        return []
    # The current folder is searched for these first, and no survey looks there.
    if any(map(os.path.exists, call.forced_includes())):
        return []
    ways: List[Tuple[List[Flag], List[str]]] = [(flags, [])]
    if call.is_hip:
        common = [flag for flag in flags if flag not in targets]
        selectors = ["device"] if len(targets) == 1 else [flag[0].partition("=")[2] for flag in targets]
        ways = [([*common, it, DEVICE_ONLY], [f"-Xarch_{name}"]) for it, name in zip(targets, selectors)]
        ways.append(([*flags, ("--cuda-host-only",)], ["-Xarch_host"]))
    os.makedirs(FOLDER, exist_ok=True)
    outline, file = Outline(call.sources[0], call.search_path()), Path(FOLDER, f"outline-{os.getpid()}.h")
    passes = []
    for own_flags, selector in ways:

        def preprocess(text: str, flags: List[Flag] = own_flags) -> str:
            file.write_text(text, encoding="utf-8")
            bare = [flag for flag in flags if not flag[0].startswith("-include")]
            return run(call, bare, ["-E", "-P", "-nogpuinc"], str(file)).stdout.decode(errors="replace")

        head = outline.head(preprocess)
        if head and plan.torch_first:
            head = with_torch_first(head, "TORCH_API_INCLUDE_EXTENSION_H" in defines_of(flags))
        passes += [Pass(call, plan, own_flags, selector, head)] if head else []
    return passes
