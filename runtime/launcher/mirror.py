"""A private copy of a user's source and its own headers. That gets translated and edited, never the original."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
from typing import Any, Dict, Iterator, List, Optional

import words
from compilation import read_bytes
from store import key_of

# src/emulation/lines.rs knows this name. Below it, each copy has its original's whole path.
NAME = "dcuforge-mirror"
INCLUDE = re.compile(rb'(?m)^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*([<"])([^>"\r\n]+)')
OF_TORCH = re.compile(r"/torch/include(/|$)")


class Mirror:
    def __init__(self, command: List[str], toolchain_folders: List[str]) -> None:
        self.command, self.source = command, words.sources_of(command[1:])[0]
        # The same in each run, since the cache knows a compile by its paths.
        unit = key_of([os.path.abspath(self.source), os.path.abspath(words.output_of(command) or "")])
        self.root = os.path.join(words.TREE, unit, NAME)
        named = filter(None, map(words.folder_of, words.flags_of(command[1:])))
        self.folders = [it for it in named if not words.is_within(it, toolchain_folders) and not OF_TORCH.search(it)]

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Two processes may compile the same file at once. Then they take turns."""
        os.makedirs(os.path.dirname(self.root), exist_ok=True)
        with open(self.root + ".lock", "w") as lock:
            with contextlib.suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            self.fill()
            yield

    def inside(self, path: str) -> str:
        return self.root + os.path.realpath(path)

    def included_by(self, file: str) -> Iterator[str]:
        """All that each name may stand for, whatever `#if` says."""
        for mark, name in INCLUDE.findall(read_bytes(file)):
            for folder in [os.path.dirname(file)] * (mark == b'"') + self.folders:
                path = os.path.join(os.path.realpath(folder), os.fsdecode(name))
                if os.path.isfile(path):
                    yield os.path.normpath(path)

    def fill(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        pending = [os.path.realpath(self.source)]
        for folder in self.folders:
            os.makedirs(self.inside(folder), exist_ok=True)
        while pending:
            file = pending.pop()
            if not os.path.exists(self.root + file) and os.path.isfile(file):
                os.makedirs(os.path.dirname(self.root + file), exist_ok=True)
                shutil.copyfile(file, self.root + file)
                pending += self.included_by(file)

    def change(self, plan: Dict[str, Any]) -> Optional[str]:
        """Edits and translates the copy. Returns what was said if that failed."""
        program = [sys.executable, os.path.join(words.RUNTIME, "run/translate.py"), self.inside(self.source)]
        folders = list(map(self.inside, self.folders))
        env = {**os.environ, "DCUFORGE_ROLE": "test"}
        ran = subprocess.run([*program, *folders], input=json.dumps(plan).encode(), env=env, capture_output=True)
        return ran.stderr.decode(errors="replace") if ran.returncode else None

    def command_for_copy(self) -> List[str]:
        """The user's own folders stay behind the copies, for a header that only a macro names."""
        command, source = [self.command[0]], self.inside(self.source)
        if source.endswith(".cu"):
            # Some hipcc take only this ending for HIP.
            source = shutil.copyfile(source, source + ".hip")
        for flag in words.flags_of(self.command[1:]):
            folder = words.folder_of(flag)
            if folder in self.folders:
                command.append("".join(flag)[: -len(folder)] + self.inside(folder))
            else:
                command += [source] if flag == (self.source,) else flag
        behind = [os.path.dirname(os.path.abspath(self.source)), *self.folders]
        return command + ["-idirafter" + folder for folder in behind]

    def as_users(self, messages: str) -> str:
        """With the paths of the originals."""
        return messages.replace(self.root, "").replace(".cu.hip", ".cu")
