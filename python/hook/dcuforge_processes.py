"""Ends a compiler with its helpers.

They have no process group of their own: the build's must hold them all.
"""

import contextlib
import os
import signal
from typing import List


def children_of(parent: int) -> List[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as status:
            # The program's name, in parentheses, may hold spaces.
            _state, its_parent, *_ = status.read().rpartition(b")")[2].split()
            if int(its_parent) == parent:
                children.append(int(name))
    return children


def end_tree(process: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        # Stopped, it starts no further child. It dies first, or it would report its children's
        # deaths as errors.
        os.kill(process, signal.SIGSTOP)
        children = children_of(process)
        os.kill(process, signal.SIGKILL)
        for child in children:
            end_tree(child)
