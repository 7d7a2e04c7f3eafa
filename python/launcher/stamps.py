"""Whose a file is, and what tells one state of it from another. Only the toolchain's are known by size and time."""

import functools
import hashlib
import os
import re
import sys
from typing import Tuple

import dcuforge_plan
import words

# runtime/ is the first thing that a sandbox gets.
BEGAN = os.stat(__file__).st_ctime_ns
IMAGE_DEVICE = (
    os.stat("/").st_dev if os.path.exists(os.path.join(words.WORK, "has-image")) else None
)
# What OS packages bring counts as the toolchain's too.
OF_SYSTEM = ("/usr/include/", "/usr/lib/", "/usr/bin/")
# An engine may take these from the host unasked.
TEMPORARY = ["/tmp", "/var/tmp", "/dev"]
# With no image, the folders of torch and of the compilers can lie anywhere.
OF_TORCH_OR_COMPILER = re.compile(
    r"/(torch/include|include/c\+\+|lib(64)?/(gcc|clang)|sysroot/usr/include)/"
)

status_of = functools.lru_cache(None)(os.stat)


def as_prefixes(*folders: str) -> Tuple[str, ...]:
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


@functools.lru_cache(None)
def outside_image() -> Tuple[str, ...]:
    return as_prefixes(*dcuforge_plan.load().mounted, *TEMPORARY)


@functools.lru_cache(None)
def hosts_toolchain() -> Tuple[str, ...]:
    root = dcuforge_plan.load().root
    roots = [root] if root not in ("", "/", "/usr") else []
    return as_prefixes(
        *roots, *OF_SYSTEM, sys.base_prefix + "/include", "/usr/local/include", "/opt/hyhal"
    )


def is_new(path: str) -> bool:
    """Whether it came after the sandbox. A copy may keep a file's time, but not the time of its inode."""
    try:
        return path.startswith(words.WORK + "/") or status_of(path).st_ctime_ns >= BEGAN
    except OSError:
        return False


def is_toolchains(path: str) -> bool:
    """For a real path. dcuforge's own headers count too. Any other file may change at any moment."""
    if path.startswith(words.WORK + "/"):
        return path.startswith((words.SHIMS + "/", words.RUNTIME + "/"))
    if IMAGE_DEVICE is None:
        return path.startswith(hosts_toolchain()) or bool(OF_TORCH_OR_COMPILER.search(path))
    return not path.startswith(outside_image()) and (path.startswith(OF_SYSTEM) or not is_new(path))


def stamp(path: str) -> str:
    """For a real path."""
    try:
        if is_new(path) or not is_toolchains(path):
            with open(path, "rb") as file:
                return hashlib.sha256(file.read()).hexdigest()
        status = status_of(path)
        # Some engines copy an image for each container, and so give it new inodes.
        changed = "" if status.st_dev == IMAGE_DEVICE else status.st_ctime_ns
        return f"{status.st_size} {status.st_mtime_ns} {changed}"
    except OSError:
        return "absent"
