"""describe_platform.py LIBRARY...

Print, as JSON, what a wheel would find here, and which libraries it would not.
"""

import contextlib
import ctypes
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, List, Optional, Set


def gpu_torch() -> Any:
    with contextlib.suppress(ImportError, OSError):
        import torch

        return torch if torch.version.hip else None
    return None


def loaded_files() -> Set[Path]:
    maps = Path("/proc/self/maps").read_text(errors="replace")
    return {Path(path) for path in re.findall(r"(?m) (/.*)$", maps)}


def version_numbers(version: str) -> List[int]:
    return [int(part) for part in version.split(".")]


def newest_glibcxx() -> Optional[str]:
    """Of the libstdc++ that torch has loaded, which an extension gets too."""
    with contextlib.suppress(OSError):
        ctypes.CDLL("libstdc++.so.6")
    for path in loaded_files():
        if path.name.startswith("libstdc++.so"):
            versions = re.findall(rb"GLIBCXX_(\d[\d.]*\d)\0", path.read_bytes())
            return max(map(bytes.decode, versions), key=version_numbers, default=None)
    return None


def missing(libraries: List[str], torch: Any) -> List[str]:
    """Looks the names up and loads none: they come from a stranger's file."""
    folders = {path.parent for path in loaded_files()} | {Path(torch.__file__).parent / "lib"}
    folders |= {
        Path(folder) for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":") if folder
    }
    cached: List[str] = []
    with contextlib.suppress(OSError):
        cached = subprocess.run(
            ["/sbin/ldconfig", "-p"], capture_output=True, errors="replace"
        ).stdout.split()
    return [
        name
        for name in libraries
        if name not in cached and not any(os.path.exists(it / name) for it in folders)
    ]


def main(libraries: List[str]) -> None:
    torch = gpu_torch()
    platform = {
        "python_tag": "cp{}{}".format(*sys.version_info),
        "glibc": (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2] or None,
        "glibcxx": newest_glibcxx(),
        "hip": torch and torch.version.hip,
        "torch": torch and str(torch.__version__),
        "cxx11_abi": torch and bool(torch._C._GLIBCXX_USE_CXX11_ABI),
        "missing_libraries": missing(libraries, torch) if torch else [],
    }
    print(json.dumps(platform))


main(sys.argv[1:])
