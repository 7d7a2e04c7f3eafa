"""cmake.py ARGS...: run CMake with the targets, the launcher and the prefix. The arguments come later, and win."""

import os
import shutil
import sys
from pathlib import Path
from typing import List

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "hook"))

import dcuforge_plan

WORK = Path(__file__).resolve().parents[2]
OTHER_MODES = (
    "--build",
    "--install",
    "--open",
    "--workflow",
    "--find-package",
    "--version",
    "--help",
    "-E",
    "-P",
)


def settings() -> List[str]:
    plan = dcuforge_plan.load()
    targets = ";".join(target.id for target in plan.targets)
    values = {
        f"CMAKE_{language}_COMPILER_LAUNCHER": "dcuforge-launcher"
        for language in ("C", "CXX", "HIP")
    }
    if targets:
        values.update(
            dict.fromkeys(("CMAKE_HIP_ARCHITECTURES", "GPU_TARGETS", "AMDGPU_TARGETS"), targets)
        )
    if plan.archive:
        values.update(
            CMAKE_BUILD_TYPE="Release",
            CMAKE_INSTALL_PREFIX=os.environ["PREFIX"],
            CMAKE_INSTALL_LIBDIR="lib",
            # Plug-ins lie in a subfolder of lib.
            CMAKE_INSTALL_RPATH="$ORIGIN/../lib;$ORIGIN;$ORIGIN/..",
            CMAKE_BUILD_RPATH="$ORIGIN/../lib",
            CMAKE_BUILD_RPATH_USE_ORIGIN="ON",
        )
    # Ahead of PATH, which leads to the shadow.
    os.environ["CMAKE_PREFIX_PATH"] = ":".join(
        filter(None, [os.environ.get("CMAKE_PREFIX_PATH"), plan.root])
    )
    return ["--no-warn-unused-cli", *(f"-D{name}={value}" for name, value in values.items())]


def main(args: List[str]) -> None:
    folders = [
        folder for folder in os.environ["PATH"].split(":") if folder != str(WORK / "pretend")
    ]
    cmake = shutil.which("cmake", path=":".join(folders)) or sys.exit("cmake: command not found")
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", os.environ["MAX_JOBS"])
    configures = args and not any(arg.startswith(OTHER_MODES) for arg in args)
    os.execv(cmake, [cmake, *(settings() if configures else []), *args])


main(sys.argv[1:])
