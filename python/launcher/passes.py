"""One pass of a compile, and a survey of the headers that it begins with.

A survey preprocesses those headers once, and notes every name in them. A macro that is not among them
cannot reach the headers, so it neither splits nor forbids a precompiled header.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

import sharing
import words
from compilation import Compilation, has_succeeded, read_bytes
from dcuforge_plan import Plan
from head import NAME, Head, Outline, with_torch_first
from inputs import is_own, is_users, note_inputs, still_hold
from store import key_of, write_whole

FOLDER = os.path.join(words.WORK, "precompiled")
ABOUT_ONE_FILE = re.compile(r"-([co]|M[DPFTQ]|cuid=.*)")
# With -g, a precompiled header changes the debug information.
FORBIDDING = re.compile(
    r"-g(?!0$)|-Xarch|--(cuda|offload)-(device|host)-only|--(offload-arch|amdgpu-target)=.*,|-imacros|-iquote|-Wp,"
    r"|--genco"
)
# clang 20 rejects its own precompiled headers from C++20 on.
FORBIDDING_FOR_CLANG = re.compile(r"--?std=(c|gnu)\+\+2")
FORBIDDING_FOR_GCC = re.compile(r"-flto")
# These mean the same when they are written in one word with their value.
JOINED = re.compile(r"-([IDUBx]|isystem|idirafter|include)")
# torch 2.0 passes the second.
TARGET_FLAGS = ("--offload-arch=", "--amdgpu-target=")
# A shim's header that stays out of the precompiled one.
AFTER_TORCH = "-includeafter-torch/"
DEVICE_ONLY = ("--cuda-device-only",)
HOST_ONLY = ("--cuda-host-only",)
WARNING = re.compile(r"-W[^,]*")
NOT_IN_A_NAME = bytes(
    byte if chr(byte).isalnum() and byte < 128 or chr(byte) == "_" else 32 for byte in range(256)
)
LINE_MARK = re.compile(rb'(?m)^# \d+ "((?:[^"\\]|\\.)*)"')

Flag = Tuple[str, ...]
Defines = Dict[str, Optional[str]]


class Survey(NamedTuple):
    facts: Dict[str, Any]
    # Each between spaces.
    names: bytes
    # Whether it is in the cache that a launcher cannot write to. Then dcuforge can precompile these headers.
    is_shared: bool = False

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
        more = {
            name: value
            for name, value in defines.items()
            if name not in reached and is_among(name, names)
        }
        if not more:
            return dict(sorted(reached.items()))
        reached.update(more)
        names = os.fsencode(
            " {} ".format(" ".join(NAME.findall(" ".join(filter(None, more.values())))))
        )


def is_strict(flags: List[Flag]) -> bool:
    return any(flag[0].startswith("-Werror") for flag in flags)


def without_project(flags: List[Flag], call: Compilation) -> List[Flag]:
    """Flags that give the same precompiled header, with no folder of the user's and in one spelling for all."""
    is_lax = not is_strict(flags)
    level = [
        "-O3" if call.is_hip else "-O0",
        *(flag[0] for flag in flags if flag[0].startswith("-O")),
    ][-1]
    kept: List[Flag] = [("-O3" if level in ("-O1", "-O2") and not call.is_gcc else level,)]
    for flag in flags:
        folder = words.folder_of(flag)
        is_own_folder = folder is not None and is_own(os.path.join(folder or ".", ""))
        if not (is_own_folder or flag[0].startswith("-O") or WARNING.fullmatch(flag[0]) and is_lax):
            kept.append(("".join(flag),) if JOINED.fullmatch(flag[0]) else flag)
    return kept


def shaping(flags: List[Flag], call: Compilation) -> List[Flag]:
    """The flags that shape a precompiled header. Folders of the project and of shims count by what is found there."""
    kept = (flag for flag in without_project(flags, call) if not is_define(flag))
    return [
        flag for flag in kept if not words.is_within(words.folder_of(flag) or "/", [words.SHIMS])
    ]


def unescaped(match: "re.Match[bytes]") -> bytes:
    return bytes([int(match[1], 8)]) if len(match[1]) == 3 else match[1]


def run(
    call: Compilation, flags: List[Flag], more: List[str], file: str
) -> "subprocess.CompletedProcess[bytes]":
    language = ["-x", "hip" if call.is_hip else "c++-header" if call.is_gcc else "c++"]
    command = [
        call.command[0],
        *(word for flag in flags for word in flag),
        *more,
        *language,
        "-c",
        file,
    ]
    return subprocess.run(command, env=call.env, capture_output=True)


class Pass:
    def __init__(
        self, call: Compilation, plan: Plan, flags: List[Flag], selector: List[str], head: Head
    ) -> None:
        """`selector` goes before a flag that is for this pass alone."""
        self.call, self.flags, self.selector, self.head = call, flags, selector, head
        state = call.tool_state(call.variables_for_headers())
        key = key_of([plan.toolchain, state, shaping(flags, call), plan.torch_first, head.includes])
        self.shelves = sharing.shelves_of("headers-" + key, plan)
        self.header = Path(FOLDER, key + ".h")
        if not self.header.exists():
            write_whole(
                self.header, "".join(f"#include {name}\n" for name in head.includes).encode()
            )

    @property
    def is_for_device(self) -> bool:
        return DEVICE_ONLY in self.flags

    def apart_from_tree(self, plan: Plan) -> "Pass":
        """It gives the same precompiled header, even while the tree is being replaced."""

        def kept(flags: List[Flag]) -> List[Flag]:
            return [
                flag
                for flag in flags
                if not words.is_within(words.folder_of(flag) or "/", words.OWN)
            ]

        command = [self.call.command[0], *(word for flag in kept(self.call.flags) for word in flag)]
        return Pass(
            Compilation(command, self.call.env), plan, kept(self.flags), self.selector, self.head
        )

    def ask_for(self, wanted: str) -> bool:
        """For the "survey", the "headers" or pybind11's "core". False if the headers do not compile."""
        variables = self.call.variables_for_headers()
        request = {
            "wanted": wanted,
            "key": self.header.stem,
            "compiler": self.call.command[0],
            "flags": without_project(self.flags, self.call),
            "folders": {
                name: list(filter(None, variables[name].split(":")))
                for name in words.INCLUDE_VARIABLES
            },
            "date": variables.get("SOURCE_DATE_EPOCH"),
            "includes": self.head.includes,
        }
        return sharing.ask(request)

    def survey(self) -> Optional[Survey]:
        for shelf in filter(None, (self.shelves.read_only, self.shelves.writable)):
            for path, facts, names in shelf.entries():
                is_same = facts["defines"] == reaching(defines_of(self.flags), names)
                if is_same and still_hold(facts["inputs"], self.call.search_path()):
                    shelf.mark_used(path)
                    return Survey(facts, names, shelf is self.shelves.read_only)
        return None

    def new_survey(self) -> Optional[Survey]:
        if not self.shelves.read_only:
            return self.take_survey()
        self.ask_for("survey")
        return self.survey() or self.take_survey()

    def preprocess(self, flags: List[Flag]) -> Optional[Tuple[Set[str], List[str]]]:
        """The files that the headers read, and the macros that they define."""
        result = run(self.call, flags, ["-E", "-dD"], str(self.header))
        if not has_succeeded(result):
            return None
        marked = {
            re.sub(rb"\\([0-7]{3}|.)", unescaped, name)
            for name in set(LINE_MARK.findall(result.stdout))
        }
        files = {os.fsdecode(name) for name in marked if not name.startswith(b"<")} - {
            str(self.header)
        }
        # What precedes the first real file is predefined.
        start = next(
            mark.end()
            for mark in LINE_MARK.finditer(result.stdout)
            if os.fsdecode(mark[1]) in files
        )
        macros = re.findall(rb"\n#(?:define|undef) (\w+)", result.stdout[start:])
        return files, sorted({name.decode() for name in macros})

    def take_survey(self, is_for_others: bool = False) -> Optional[Survey]:
        seen = self.preprocess(self.flags)
        if not seen or any(map(is_users, seen[0])):
            return None
        files, macros = seen
        texts = {file: read_bytes(file) for file in files}
        names = b" %s " % b" ".join(set(b" ".join(texts.values()).translate(NOT_IN_A_NAME).split()))
        inputs = note_inputs(texts, self.call.search_path())
        if not inputs:
            return None
        defines = defines_of(self.flags)
        survey = Survey(
            {"defines": reaching(defines, names), "macros": macros, "inputs": inputs}, names
        )
        # By pasting, a header can form a name that it does not hold. That must not reach other packages.
        if (
            is_for_others
            and survey.facts["defines"] != defines
            and self.preprocess(self.flags_under(survey)) != seen
        ):
            return None
        self.shelves.writable.add(inputs, survey.facts, names)
        return survey

    def flags_under(self, survey: Survey) -> List[Flag]:
        """Without the macros that do not reach the headers."""
        return [*(flag for flag in self.flags if not is_define(flag)), *survey.defining_flags]

    def suits(self, survey: Survey) -> bool:
        """A precompiled header comes before all that the project defines and tests."""
        is_reached = reaching(dict.fromkeys(self.head.defined), survey.names)
        return not is_reached and self.head.tested.isdisjoint(survey.facts["macros"])


def passes_of(call: Compilation, plan: Plan) -> List[Pass]:
    """Those that begin with torch's headers."""
    flags = [
        flag
        for flag in call.flags
        if not ABOUT_ONE_FILE.fullmatch(flag[0]) and not words.is_source(flag)
    ]
    if plan.torch_first:
        flags = [flag for flag in flags if not flag[0].startswith(AFTER_TORCH)]
    targets = [flag for flag in flags if flag[0].startswith(TARGET_FLAGS)]
    is_clang = bool(targets) if call.is_hip else call.command[0] == plan.host_clang
    # Under `torch_first`, g++ gets only what clang has refused.
    is_gcc = call.is_gcc and not plan.torch_first
    if not (is_clang or is_gcc) or call.sources[0].endswith(".c"):
        return []
    forbidding = (FORBIDDING, FORBIDDING_FOR_GCC if is_gcc else FORBIDDING_FOR_CLANG)
    if any(pattern.match(flag[0]) for pattern in forbidding for flag in flags):
        return []
    # The current folder is searched for these first, and no survey looks there.
    if any(map(os.path.exists, call.forced_includes())):
        return []
    ways: List[Tuple[List[Flag], List[str]]] = [(flags, [])]
    if call.is_hip:
        common = [flag for flag in flags if flag not in targets]
        selectors = (
            ["device"] if len(targets) == 1 else [flag[0].partition("=")[2] for flag in targets]
        )
        ways = [
            ([*common, it, DEVICE_ONLY], [f"-Xarch_{name}"]) for it, name in zip(targets, selectors)
        ]
        ways.append(([*flags, HOST_ONLY], ["-Xarch_host"]))
    os.makedirs(FOLDER, exist_ok=True)
    outline, file = (
        Outline(call.sources[0], call.search_path()),
        Path(FOLDER, f"outline-{os.getpid()}.h"),
    )
    passes = []
    for own_flags, selector in ways:

        def preprocess(text: str, flags: List[Flag] = own_flags) -> str:
            file.write_text(text, encoding="utf-8")
            bare = [flag for flag in flags if not flag[0].startswith("-include")]
            options = ["-E", "-P"] if is_gcc else ["-E", "-P", "-nogpuinc"]
            return run(call, bare, options, str(file)).stdout.decode(errors="replace")

        head = outline.head(preprocess)
        if head and plan.torch_first:
            head = with_torch_first(head, "TORCH_API_INCLUDE_EXTENSION_H" in defines_of(flags))
        passes += [Pass(call, plan, own_flags, selector, head)] if head else []
    return passes
