"""shadow.py ROOT: make a shadow of the HIP root, and host compilers, that lead to the launcher.

Prints, as JSON, the values for CC and CXX.
"""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import List

RUNTIME = Path(__file__).resolve().parent
SHADOW = RUNTIME.parent / "shadow"
TOOLS = RUNTIME.parent / "tools"


def write_wrapper(path: Path, compiler: List[str]) -> None:
    command = [sys.executable, "-I", "-S", str(RUNTIME / "launcher"), *compiler]
    path.write_text('#!/bin/sh\nexec {} "$@"\n'.format(" ".join(map(shlex.quote, command))), encoding="utf-8")
    path.chmod(0o755)


def mirror(real: Path, shadow: Path) -> None:
    """Link to each entry of `real`, but for the folders on the way to a hipcc."""
    shadow.mkdir()
    for entry in real.iterdir():
        if entry.name == "hipcc":
            write_wrapper(shadow / entry.name, [str(entry)])
        elif entry.name in ("bin", "hip") and entry.is_dir() and len(shadow.relative_to(SHADOW).parts) < 2:
            mirror(entry, shadow / entry.name)
        else:
            (shadow / entry.name).symlink_to(entry)


def wrap_host_compiler(variable: str, fallback: str) -> str:
    """Wrap the compiler that distutils would use. A bare name survives distutils' splitting at spaces."""
    compiler = shlex.split(os.environ.get(variable, ""))
    if not compiler:
        compiler = shlex.split(sysconfig.get_config_var(variable) or fallback)
        if not shutil.which(compiler[0]):
            compiler = [fallback]
    name = f"dcuforge-{variable.lower()}-{os.path.basename(compiler[0])}"
    write_wrapper(TOOLS / name, [shutil.which(compiler[0]) or compiler[0], *compiler[1:]])
    return name


def main(root: Path) -> None:
    mirror(root, SHADOW)
    TOOLS.mkdir()
    print(json.dumps({"CC": wrap_host_compiler("CC", "gcc"), "CXX": wrap_host_compiler("CXX", "g++")}))


main(Path(sys.argv[1]))
