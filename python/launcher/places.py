"""Turns a place in one of hipify's copies into that in the user's own file."""

import difflib
import os
import re
from typing import List, Optional, Tuple

import records
import words
from compilation import read_bytes
from dcuforge_hipify import hipified_from
from porting import BEFORE_STEPS

# A path alone, or at the start of a compiler's message.
PLACE = re.compile(r"(?P<path>[^:]+)(?::(?P<line>\d+)(?P<column>:\d+)?)?(?=:|$)")


def original_line(copy: List[bytes], original: List[bytes], index: int) -> Tuple[int, bool]:
    """The index of a copy's line in the original, and whether it reads the same there."""
    for kind, start, end, first, past in difflib.SequenceMatcher(
        None, copy, original
    ).get_opcodes():
        if start <= index < end:
            # From the end, since hipify adds its lines above the user's.
            return max(first, past - (end - index)), kind == "equal"
    return index, False


def in_original(copy: str, original: str, line: Optional[str], column: Optional[str]) -> str:
    if not line:
        return ""
    # A fix may have edited the one in the tree.
    untouched = os.path.join(BEFORE_STEPS, os.path.relpath(original, os.path.realpath(words.TREE)))
    texts = [
        read_bytes(path).splitlines()
        for path in (copy, untouched if os.path.isfile(untouched) else original)
    ]
    index, is_same = original_line(texts[0], texts[1], int(line) - 1)
    return f":{index + 1}{column if column and is_same else ''}"


def has_users_lines(path: str, calls: List[records.Record]) -> bool:
    """The CUDA layer's copies count the user's lines, even where they go by hipify's names."""
    naming = [call for call in calls if f"{path}:" in call.output] or [
        call for call in calls if call.status
    ]
    return any(account.get("has_users_lines") for call in naming for account in call.cuda)


def as_users(texts: List[str]) -> List[str]:
    calls, tree = records.read_all(), os.path.realpath(words.TREE)
    folders = sorted({call.folder for call in calls})

    def one(text: str) -> str:
        place = PLACE.match(text)
        if not place:
            return text
        for folder in folders:
            copy = os.path.realpath(os.path.join(folder, place["path"]))
            original = hipified_from(copy)
            if original and words.is_within(original, [tree]):
                lines = text[place.end("path") : place.end()]
                if not has_users_lines(place["path"], calls):
                    lines = in_original(copy, original, place["line"], place["column"])
                return os.path.relpath(original, tree) + lines + text[place.end() :]
        return text[len(tree) + 1 :] if text.startswith(tree + "/") else text

    return [one(text) for text in texts]
