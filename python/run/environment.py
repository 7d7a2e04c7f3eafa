"""environment.py FOLDER: make the virtual environment of a project's commands.

It sees the toolchain's packages, and pip installs into it alone.
"""

import contextlib
import os
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

# pip must not put another build of these in front of the toolchain's.
PINNED = ("torch", "torchvision", "torchaudio", "triton", "numpy")
PIP = '#!/bin/sh\nexec "$(dirname "$0")/python" -m pip "$@"\n'


def pins() -> str:
    listed = subprocess.run(
        [sys.executable, "-I", "-m", "pip", "list", "--format=freeze"],
        capture_output=True,
        text=True,
    )
    return "".join(
        line for line in listed.stdout.splitlines(True) if line.partition("==")[0].lower() in PINNED
    )


def create_overlay(folder: Path) -> Path:
    """Makes an environment that sees this Python's packages, and returns the folder of its own."""
    venv.create(str(folder), symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(folder)}))
    # pip installs to the user's own folder where it may not write to Python's.
    seen = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    # The toolchain's Python may be a virtual environment itself, which `--system-site-packages`
    # would look past. pip before 26.2 hides a folder from an isolated build only if a plain line
    # names it.
    lines = [
        f"{path}\nimport site; site.addsitedir({path!a})\n"
        for path in seen + site.getsitepackages()
    ]
    (packages / "dcuforge-toolchain.pth").write_bytes(os.fsencode("".join(lines)))
    for name in ("pip", "pip3"):
        (folder / "bin" / name).write_text(PIP)
        (folder / "bin" / name).chmod(0o755)
    return packages


def create(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=str(folder.parent)) as beside:
        unfinished = Path(beside, folder.name)
        create_overlay(unfinished)
        (unfinished / "constraints.txt").write_text(pins())
        # Another run may have been quicker.
        with contextlib.suppress(OSError):
            unfinished.rename(folder)


if __name__ == "__main__":
    create(Path(sys.argv[1]))
