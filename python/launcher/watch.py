"""Tells whether the user's files stayed as they were while a compiler ran. If not, its object is of neither state.

The files that a scan of the source finds are compared before and after, which needs no clock: a file server's may be
behind. Any other must be older than the compile.
"""

import os
import time
from pathlib import Path
from typing import Dict, Iterable, List, Tuple

from compilation import Compilation, read_bytes
from inputs import is_own, names_in

SECOND = 10**9
# The clock that gives files their times lags by up to this.
TICK = SECOND // 100

# By real path: a file's inode, the time of that, and its text.
States = Dict[str, Tuple[int, int, bytes]]


def files_among(names: Iterable[str], folders: List[str]) -> List[str]:
    return list(
        filter(os.path.isfile, (os.path.join(folder, name) for name in names for folder in folders))
    )


def scan(call: Compilation) -> States:
    """The source, and each of the user's files that one of its includes may mean, whatever `#if` says."""
    folders = [folder for folder in call.search_path() if is_own(folder + "/")]
    pending = [*call.sources, *files_among(call.forced_includes(), [".", *folders])]
    states: States = {}
    for path in pending:
        real = os.path.realpath(path)
        if real not in states and is_own(path):
            status, text = os.stat(real), read_bytes(real)
            states[real] = (status.st_ino, status.st_ctime_ns, text)
            pending += files_among(sorted(names_in(text)), [os.path.dirname(path), *folders])
    return states


class Watch:
    def __init__(self, call: Compilation) -> None:
        self.call, self.began = call, time.time_ns()
        self.before = scan(call)

    def is_older(self, path: str) -> bool:
        changed = os.lstat(path).st_ctime_ns
        # Some file systems keep whole seconds, or even only every other.
        margin = 2 * SECOND if changed % SECOND == 0 else TICK
        return changed < self.began - margin

    def saw_no_change(self, files: Iterable[str]) -> bool:
        """`files` are those of the user's that the compile read, or might have."""
        files = list(files)
        unscanned = {os.path.realpath(file) for file in files} - set(self.before)
        on_the_way = {str(step) for file in files for step in (Path(file), *Path(file).parents)}
        links = filter(os.path.islink, on_the_way)
        return scan(self.call) == self.before and all(map(self.is_older, [*unscanned, *links]))
