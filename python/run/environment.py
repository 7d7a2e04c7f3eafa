"""The virtual environment of a folder's commands. It sees the toolchain's packages, and pip installs into it alone."""

import contextlib
import os
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path
from typing import Dict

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
    # The toolchain's Python may be a virtual environment itself, which `--system-site-packages` would look past.
    # pip before 26.2 hides a folder from an isolated build only if a plain line names it.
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
    create_overlay(folder)
    (folder / "constraints.txt").write_text(pins())


def variables(parent: Path) -> Dict[str, str]:
    """Makes the environment if it is missing, and returns what puts it in force."""
    folder = parent / "python"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=str(parent)) as beside:
            create(Path(beside, "python"))
            # Another run may have been quicker.
            with contextlib.suppress(OSError):
                os.rename(Path(beside, "python"), folder)
    return {
        "VIRTUAL_ENV": str(folder),
        "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
        # As an address, since pip parts this at spaces.
        "PIP_CONSTRAINT": f"{(folder / 'constraints.txt').as_uri()} {os.environ.get('PIP_CONSTRAINT', '')}".strip(),
        # pip takes 0 here to mean --no-build-isolation. An isolated build would fetch a torch for CUDA.
        "PIP_NO_BUILD_ISOLATION": os.environ.get("PIP_NO_BUILD_ISOLATION", "0"),
    }
