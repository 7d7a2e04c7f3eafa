"""A private copy of a user's source and its own headers. That gets translated and edited, never the original."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Tuple

import words
from compilation import read_bytes
from dcuforge_plan import Plan
from store import key_of

# src/emulation/lines.rs knows this name. Below it, each copy has its original's whole path.
NAME = "dcuforge-mirror"
INCLUDE = re.compile(rb'(?m)^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*([<"])([^>"\r\n]+)')
NAMES_HEADER = re.compile(
    rb'(?m)^[ \t]*#[ \t]*define[ \t]+\w+[ \t]+([<"])([^>"\r\n]+\.(?:cuh?|h|hpp|inl|inc))[>"]'
)
PROBE = re.compile(rb'__has_include\s*\(\s*([<"])([^>"\r\n]+)')
OF_TORCH = re.compile(r"/torch/include(/|$)")

# All of the project's files that each name in an #include may stand for.
Includes = Dict[str, List[str]]


def mirror_of(command: List[str], plan: Plan, parent: str = words.TREE) -> Optional["Mirror"]:
    """None unless the call compiles one file."""
    sources = words.sources_of(command[1:])
    if len(sources) != 1 or not os.path.isfile(sources[0]):
        return None
    toolchains = [plan.root, plan.shadow, words.SHIMS, sys.base_prefix + "/include", "/usr/include"]
    return Mirror(command, [os.path.realpath(folder) for folder in toolchains if folder], parent)


class Mirror:
    def __init__(
        self, command: List[str], toolchain_folders: List[str], parent: str = words.TREE
    ) -> None:
        self.command, self.source = command, words.sources_of(command[1:])[0]
        # The same in each run, since the cache knows a compile by its paths.
        unit = key_of(
            [os.path.abspath(self.source), os.path.abspath(words.output_of(command) or "")]
        )
        self.root = os.path.join(parent, unit, NAME)
        self.flags = list(words.flags_of(command[1:]))
        named = filter(None, map(words.folder_of, self.flags))
        self.folders = [
            it
            for it in named
            if not words.is_within(it, toolchain_folders) and not OF_TORCH.search(it)
        ]

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Two processes may compile the same file at once. Then they take turns."""
        os.makedirs(os.path.dirname(self.root), exist_ok=True)
        with open(self.root + ".lock", "w") as lock:
            with contextlib.suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def inside(self, path: str) -> str:
        return self.root + os.path.realpath(path)

    def found(self, name: str, first_folders: List[str]) -> List[str]:
        paths = (
            os.path.join(os.path.realpath(folder), name) for folder in first_folders + self.folders
        )
        return [os.path.normpath(path) for path in paths if os.path.isfile(path)]

    def includes_of(self, file: str) -> Includes:
        """Whatever `#if` says. A macro that holds a header's name may be included too."""
        text = read_bytes(file)
        named = [*INCLUDE.findall(text), *NAMES_HEADER.findall(text), *PROBE.findall(text)]
        found = {os.fsdecode(name): mark for mark, name in named}
        paths = {
            name: self.found(name, [os.path.dirname(file)] * (mark == b'"'))
            for name, mark in found.items()
        }
        return {name: own for name, own in paths.items() if own}

    def forced_include(self, flag: Tuple[str, ...]) -> List[str]:
        whole = "".join(flag)
        return (
            self.found(whole[len("-include") :], ["."])[:1] if whole.startswith("-include") else []
        )

    def files(self) -> Dict[str, Includes]:
        """The source, and then its own headers."""
        pending = [
            os.path.realpath(self.source),
            *(path for flag in self.flags for path in self.forced_include(flag)),
        ]
        files: Dict[str, Includes] = {}
        for file in pending:
            if file not in files and os.path.isfile(file):
                files[file] = self.includes_of(file)
                pending += [path for paths in files[file].values() for path in paths]
        return files

    def fill(self, texts: Optional[Dict[str, bytes]] = None) -> None:
        """With copies of the files, or else with those texts."""
        shutil.rmtree(self.root, ignore_errors=True)
        for folder in self.folders:
            os.makedirs(self.inside(folder), exist_ok=True)
        for file, text in (texts or {file: read_bytes(file) for file in self.files()}).items():
            os.makedirs(os.path.dirname(self.root + file), exist_ok=True)
            Path(self.root + file).write_bytes(text)

    def change(self, plan: Dict[str, Any]) -> Optional[str]:
        """Edits and translates the copy. Returns what was said if that failed."""
        program = [
            sys.executable,
            os.path.join(words.RUNTIME, "run/translate.py"),
            self.inside(self.source),
        ]
        folders = list(map(self.inside, self.folders))
        env = {**os.environ, "DCUFORGE_ROLE": "test"}
        ran = subprocess.run(
            [*program, *folders], input=json.dumps(plan).encode(), env=env, capture_output=True
        )
        return ran.stderr.decode(errors="replace") if ran.returncode else None

    def command_for_copy(self) -> List[str]:
        """The user's own folders stay behind the copies, for a header that only a macro names."""
        command, source = [self.command[0]], self.inside(self.source)
        if source.endswith(".cu"):
            # Some hipcc take only this ending for HIP.
            source = shutil.copyfile(source, source + ".hip")
        for flag in self.flags:
            folder, forced = words.folder_of(flag), self.forced_include(flag)
            if folder in self.folders:
                command.append("".join(flag)[: -len(folder)] + self.inside(folder))
            elif forced:
                command.append("-include" + self.root + forced[0])
            else:
                command += [source] if flag == (self.source,) else flag
        behind = [os.path.dirname(os.path.abspath(self.source)), *self.folders]
        return command + ["-idirafter" + folder for folder in behind]

    def as_users(self, messages: str) -> str:
        """With the paths of the originals."""
        return messages.replace(self.root, "").replace(".cu.hip", ".cu")
