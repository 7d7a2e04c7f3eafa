"""shadow.py ROOT [--git]: make a shadow of the HIP root and host compilers, which lead to the launcher.

It also makes the programs that pretend.py answers for; git is one if asked, or if there is none.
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
PRETEND = RUNTIME.parent / "pretend"


def write_wrapper(path: Path, args: List[str], program: str = "launcher") -> None:
    command = [sys.executable, "-I", "-S", str(RUNTIME / program), *args]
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


def make_pretended(with_git: bool) -> None:
    PRETEND.mkdir()
    with_git = with_git or not shutil.which("git")
    for name in ["rocminfo", "rocm_agent_enumerator", "amdgpu-arch", *(["git"] if with_git else [])]:
        write_wrapper(PRETEND / name, [name], "pretend.py")
    # DTK's own nvcc, where a script has put it on PATH, is the user's choice.
    if not shutil.which("nvcc") and not os.path.lexists(SHADOW / "bin/nvcc"):
        write_wrapper(SHADOW / "bin/nvcc", ["nvcc"], "pretend.py")


def main(root: Path, options: List[str]) -> None:
    mirror(root, SHADOW)
    TOOLS.mkdir()
    make_pretended("--git" in options)
    print(json.dumps({"CC": wrap_host_compiler("CC", "gcc"), "CXX": wrap_host_compiler("CXX", "g++")}))


main(Path(sys.argv[1]), sys.argv[2:])
