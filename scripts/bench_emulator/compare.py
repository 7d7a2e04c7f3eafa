#!/usr/bin/env python
"""Times the program `jobs` from start to end in four ways, and prints the ratios."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List, NamedTuple, Set, Tuple

ROUNDS = 3
# Enough turns that making the input hardly counts.
TURNS = {"element-wise": 60, "reduction": 60, "matrix-product": 20, "radix-sort": 20}


class Way(NamedTuple):
    place: str
    threads: int
    is_checked: bool


CORE = Way("core", threads=1, is_checked=False)
ONE = Way("card", threads=1, is_checked=False)
TWO = Way("card", threads=2, is_checked=False)
CHECKED = Way("card", threads=2, is_checked=True)


def timed(job: str, way: Way) -> Tuple[float, bytes]:
    env = {
        **os.environ,
        "DCUFORGE_EMULATOR_THREADS": str(way.threads),
        "DCUFORGE_EMULATOR_SANITIZE": str(way.is_checked).lower(),
    }
    command = [str(Path(__file__).with_name("jobs")), job, way.place, str(TURNS[job])]
    started = time.monotonic()
    checksum = subprocess.check_output(command, env=env)
    return time.monotonic() - started, checksum


def best_seconds(job: str) -> List[float]:
    """The ways take turns, so that a slow spell of the machine meets them all."""
    seconds: Dict[Way, List[float]] = {CORE: [], ONE: [], TWO: [], CHECKED: []}
    checksums: Set[bytes] = set()
    for way in ROUNDS * list(seconds):
        spent, checksum = timed(job, way)
        seconds[way].append(spent)
        checksums.add(checksum)
    if len(checksums) > 1:
        sys.exit(f"{job}: the results differ")
    return [min(times) for times in seconds.values()]


def main() -> None:
    print(f"{'job':16}{'seconds':>8}{'against C++':>13}{'2 threads gain':>16}{'checks cost':>13}")
    for job in TURNS:
        core, one, two, checked = best_seconds(job)
        print(
            f"{job:16}{two:8.2f}{two / core:12.1f}x{one / two:15.2f}x{checked / two:12.2f}x",
            flush=True,
        )


main()
