"""Prints each request that a launcher leaves for dcuforge, until their folder goes. launcher/sharing.py writes them."""

import contextlib
import time
from pathlib import Path
from typing import Set

REQUESTS = Path(__file__).resolve().parents[1] / "precompiled/requests"
PAUSE_SECONDS = 0.05

passed: Set[Path] = set()
while REQUESTS.is_dir():
    with contextlib.suppress(OSError):
        for path in sorted({*REQUESTS.glob("*.make"), *REQUESTS.glob("*.used")} - passed):
            print(path.name, path.read_text(), flush=True)
            passed.add(path)
    time.sleep(PAUSE_SECONDS)
