"""The record of a compiler call. src/compile/call.rs reads it, and so does the launcher to run the call again."""

import json
import os
from typing import Any, Dict, List, NamedTuple, Optional

import words

FOLDER = os.path.join(words.WORK, "calls")


class Record(NamedTuple):
    # The call as it came, without the fixes.
    command: List[str]
    folder: str
    env: words.Env
    # None for a link.
    source: Optional[str]
    hip: bool
    # Set if the hook's pool ran it.
    place_in_pool: Optional[int]
    # Those that a HIP compile read.
    headers: List[str]
    output: str
    status: int
    way: str
    # A digest of all that it depended on, if the cache knows that.
    inputs: Optional[str]
    seconds: float
    # What the CUDA layer did to each source in which it took part.
    cuda: List[Dict[str, Any]]

    def as_json(self) -> str:
        return json.dumps(self._asdict())


def read(path: str) -> Record:
    with open(path, "rb") as file:
        return Record(**json.load(file))


def read_all() -> List[Record]:
    return [
        read(os.path.join(FOLDER, name)) for name in os.listdir(FOLDER) if name.endswith(".json")
    ]


def write(record: Record, name: str) -> None:
    """By renaming, since the pool may end a launcher at any moment."""
    path = os.path.join(FOLDER, name)
    with open(path + ".part", "w") as file:
        file.write(record.as_json())
    os.rename(path + ".part", path + ".json")
