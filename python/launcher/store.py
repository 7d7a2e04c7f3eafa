"""The cache folder: a folder for each key, and in it a file for each set of inputs. Files appear by renaming."""

import contextlib
import hashlib
import json
import os
import re
import time
import zlib
from pathlib import Path
from typing import Any, Dict, Iterator, List, Pattern, Tuple

from inputs import Inputs

# Older entries of a key are not tried, so that a miss stays quick.
TRIED_ENTRIES = 8
ABANDONED_SECONDS = 3600
# The user chooses the cache's place, so only what has one of our names may be removed.
SHELF_NAME = re.compile(r"(object|headers)-[0-9a-f]{32}|steps-[0-9a-f]{20}")
# A recipe's steps name their files by a SHA-256.
WHOLE_NAME = re.compile(r"[0-9a-f]{32}(\.entry|-[0-9a-f]{8}\.pch)|[0-9a-f]{64}")
# The longer form is clang's, while it writes a precompiled header.
PART_NAME = re.compile(r"[0-9a-f]{16}(\.part|-[0-9a-f]{8}\.part\.tmp)")


def key_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def used_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def write_whole(path: Path, content: bytes) -> None:
    """For a file of the sandbox that another compile may be reading."""
    part = Path(f"{path}.{os.urandom(8).hex()}")
    part.write_bytes(content)
    part.rename(path)


class Shelf:
    def __init__(self, cache: str, name: str) -> None:
        self.folder = Path(cache, name)

    def mark_used(self, path: Path) -> None:
        with contextlib.suppress(OSError):
            os.utime(path)

    def discard(self, path: Path) -> None:
        path.unlink()

    def give_to_owner(self, path: Path) -> None:
        """In a container we may be root, and the cache is the user's."""
        with contextlib.suppress(OSError):
            owner = self.folder.parent.stat()
            os.chown(path, owner.st_uid, owner.st_gid)

    def new_file(self) -> Path:
        self.folder.mkdir(exist_ok=True)
        self.give_to_owner(self.folder)
        return self.folder / f"{os.urandom(8).hex()}.part"

    def publish(self, part: Path, name: str) -> Path:
        self.give_to_owner(part)
        part.rename(self.folder / name)
        return self.folder / name

    def add(self, inputs: Inputs, facts: Dict[str, Any], payload: bytes) -> None:
        """A cache that is full or read-only fails no build."""
        with contextlib.suppress(OSError):
            part = self.new_file()
            part.write_bytes(
                zlib.compress(json.dumps({**facts, "inputs": inputs}).encode() + b"\n" + payload, 1)
            )
            self.publish(part, key_of([inputs["signature"], facts.get("defines")]) + ".entry")

    def entries(self) -> Iterator[Tuple[Path, Dict[str, Any], bytes]]:
        """Newest first. zlib's checksum finds the damaged ones."""
        for path in sorted(self.folder.glob("*.entry"), key=used_at, reverse=True)[:TRIED_ENTRIES]:
            try:
                facts, _, payload = zlib.decompress(path.read_bytes()).partition(b"\n")
            except (OSError, zlib.error):
                continue
            yield path, json.loads(facts), payload


def own_files(cache: str, name: Pattern[str]) -> List[Path]:
    """We make no links here, so one leads to what is not ours."""
    shelves = [
        path
        for path in Path(cache).glob("*")
        if SHELF_NAME.fullmatch(path.name) and not os.path.islink(path)
    ]
    files = (path for shelf in shelves for path in shelf.glob("*"))
    return [path for path in files if name.fullmatch(path.name) and not os.path.islink(path)]


def remove(path: Path) -> None:
    """Its shelf goes too, if that leaves it empty."""
    with contextlib.suppress(OSError):
        path.unlink()
        path.parent.rmdir()


def trim(cache: str, limit: int) -> int:
    """Removes what was abandoned half written, then what was used longest ago. Returns the size of the rest."""
    for path in own_files(cache, PART_NAME):
        if time.time() - used_at(path) > ABANDONED_SECONDS:
            remove(path)
    total = kept = 0
    for path in sorted(own_files(cache, WHOLE_NAME), key=used_at, reverse=True):
        # Another build may be trimming too.
        with contextlib.suppress(OSError):
            total += path.stat().st_size
        if total > limit:
            remove(path)
        else:
            kept = total
    return kept
