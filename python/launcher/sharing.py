"""The cache that all packages share. A launcher can only read it, and asks dcuforge for what it lacks.

src/pipeline/sharing.rs is the other end. A request is a file, which dcuforge removes when it is done or has refused.
"""

import contextlib
import json
import os
import time
from pathlib import Path
from typing import Any, Dict, NamedTuple, Optional

import words
from dcuforge_plan import Plan
from store import Shelf, key_of, write_whole

# It is there as long as dcuforge answers.
REQUESTS = Path(words.WORK, "precompiled", "requests")
PAUSE_SECONDS = 0.05


class SharedShelf(Shelf):
    def mark_used(self, path: Path) -> None:
        name = f"{self.folder.name}/{path.name}"
        with contextlib.suppress(OSError):
            write_whole(REQUESTS / f"{key_of(name)}.used", name.encode())

    def discard(self, path: Path) -> None:
        """dcuforge does that when it is asked for the file."""


class Shelves(NamedTuple):
    """Where the entries of one key may be."""

    writable: Shelf
    read_only: Optional[Shelf]


def shelves_of(name: str, plan: Plan) -> Shelves:
    assert plan.cache
    if plan.shared_cache and plan.fills_shared_cache:
        return Shelves(Shelf(plan.shared_cache, name), None)
    return Shelves(
        Shelf(plan.cache, name), SharedShelf(plan.shared_cache, name) if plan.shared_cache else None
    )


def ask(request: Dict[str, Any]) -> bool:
    """False if the headers do not compile. Otherwise only a look at the cache tells what came of it."""
    path = REQUESTS / f"{os.urandom(16).hex()}.make"
    with contextlib.suppress(OSError):
        write_whole(path, json.dumps(request).encode())
    while path.exists():
        time.sleep(PAUSE_SECONDS)
    return not path.with_suffix(".failed").exists()
