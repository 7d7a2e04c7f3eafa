"""What tells one state of a file from another. Only an image's own files are known by size and time alone."""

import functools
import hashlib
import os
from typing import Optional

import words

# runtime/ is the first thing that a sandbox gets.
BEGAN = os.stat(__file__).st_ctime_ns
IMAGE_DEVICE = os.stat("/").st_dev if os.path.exists(os.path.join(words.WORK, "has-image")) else None


def is_new(path: str, status: Optional[os.stat_result] = None) -> bool:
    """Whether it came during this build. A copy may keep a file's time, but not the time of its inode."""
    return path.startswith(words.WORK + "/") or (status or os.stat(path)).st_ctime_ns >= BEGAN


@functools.lru_cache(None)
def stamp(path: str) -> str:
    try:
        status = os.stat(path)
        if is_new(path, status):
            with open(path, "rb") as file:
                return hashlib.sha256(file.read()).hexdigest()
        # Some engines copy an image for each container, and so give it new inodes.
        changed = "" if status.st_dev == IMAGE_DEVICE else status.st_ctime_ns
        return f"{status.st_size} {status.st_mtime_ns} {changed}"
    except OSError:
        return "absent"
