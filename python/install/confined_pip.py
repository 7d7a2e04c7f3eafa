"""confined_pip.py LIMITS ARGUMENT...

Run pip, and stop it before it changes a file that could not be put back.

LIMITS is a file of JSON with the environment's `folders`, the `paths` in them that may change, and
a `refusal`. An index, or a setup.py, can give the installation other files than it gave the trial.
"""

import json
import os
import re
import runpy
import sys
from typing import Any, Tuple

# What pip makes on its way. src/install/undo.rs removes it.
TEMPORARY = re.compile(r"(^|/)(~|__pycache__|accesstest_)|\.(tmp|py[co])$")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Limits:
    def __init__(self, path: str) -> None:
        with open(path) as file:
            limits = json.load(file)
        self.folders = [folder + "/" for folder in limits["folders"]]
        self.allowed = set(limits["paths"])
        self.refusal = limits["refusal"]

    def check(self, path: Any) -> None:
        if isinstance(path, int):
            return
        parent, name = os.path.split(os.path.abspath(os.fsdecode(path)))
        real = os.path.join(os.path.realpath(parent), name)
        folder = next((it for it in self.folders if real.startswith(it)), None)
        if folder and real not in self.allowed and not TEMPORARY.search(real[len(folder) :]):
            raise PermissionError(f"{self.refusal} {real}")

    def watch(self, event: str, arguments: Tuple[Any, ...]) -> None:
        if event == "shutil.rmtree" or (event == "open" and arguments[2] & WRITING):
            self.check(arguments[0])
        elif event == "os.rename":
            self.check(arguments[0])
            self.check(arguments[1])
        # With a folder's descriptor, shutil.rmtree is clearing a folder that was checked.
        elif event in ("os.remove", "os.mkdir") and arguments[-1] in (None, -1):
            self.check(arguments[0])


def confine(limits: str) -> None:
    """Under Python 3.7, only the look at the kept packages afterwards can tell."""
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(Limits(limits).watch)


if __name__ == "__main__":
    confine(sys.argv.pop(1))
    del sys.path[0]
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
