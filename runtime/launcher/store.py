"""The cache folder: a folder for each key, and in it a file for each set of inputs. Files appear by renaming."""

import contextlib
import hashlib
import json
import os
import time
import zlib
from pathlib import Path
from typing import Any, Dict, Iterator, Tuple

from inputs import Inputs

# Older entries of a key are not tried, so that a miss stays quick.
TRIED_ENTRIES = 8
ABANDONED_SECONDS = 3600


def key_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def used_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def mark_used(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


class Shelf:
    def __init__(self, cache: str, name: str) -> None:
        self.folder = Path(cache, name)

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
            part.write_bytes(zlib.compress(json.dumps({**facts, "inputs": inputs}).encode() + b"\n" + payload, 1))
            self.publish(part, key_of([inputs["signature"], facts.get("defines")]) + ".entry")

    def entries(self) -> Iterator[Tuple[Path, Dict[str, Any], bytes]]:
        """Newest first. zlib's checksum finds the damaged ones."""
        for path in sorted(self.folder.glob("*.entry"), key=used_at, reverse=True)[:TRIED_ENTRIES]:
            try:
                facts, _, payload = zlib.decompress(path.read_bytes()).partition(b"\n")
            except (OSError, zlib.error):
                continue
            yield path, json.loads(facts), payload


def trim(cache: str, limit: int) -> None:
    """Removes what was used longest ago, until the rest fits."""
    shelves = [path for kind in ("object", "headers") for path in Path(cache).glob(kind + "-" + "[0-9a-f]" * 32)]
    total = 0
    for path in sorted((file for shelf in shelves for file in shelf.glob("*")), key=used_at, reverse=True):
        with contextlib.suppress(OSError):
            is_whole = path.suffix in (".entry", ".pch")
            total += path.stat().st_size if is_whole else 0
            if total > limit if is_whole else time.time() - used_at(path) > ABANDONED_SECONDS:
                path.unlink()
                path.parent.rmdir()
