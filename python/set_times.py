"""set_times.py AGES TREE: give the tree's files times in the order that src/source/ages.rs found.

They all lie within one second. So what keeps a time in whole seconds, as tar, zip and `__TIMESTAMP__` do, sees one.
"""

import contextlib
import json
import os
import sys
from typing import List

SECOND = 10**9
# Python's times are floats, which tell no nearer ones apart.
MICROSECOND = 10**3


def set_time(names: List[str], time: int) -> None:
    for name in names:
        with contextlib.suppress(FileNotFoundError):
            os.utime(name.encode(), ns=(time, time))


def finest_step(start: int) -> int:
    """Lustre keeps whole seconds only."""
    set_time(["."], start + MICROSECOND)
    return MICROSECOND if os.stat(".").st_mtime_ns > start else SECOND


def main(listing: str, tree: str) -> None:
    with open(listing, "rb") as file:
        ages = json.load(file)
    start = os.stat(__file__).st_mtime_ns
    os.chdir(tree)
    step = finest_step(start)
    set_time(ages["compiled"], start - SECOND)
    for rank, group in enumerate(ages["order"]):
        set_time(group, start + rank * step)


if __name__ == "__main__":
    main(*sys.argv[1:])
