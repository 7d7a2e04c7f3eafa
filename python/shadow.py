"""shadow.py ROOT CLANG BITCODE [--git] [--archive]: shadow the HIP root and the compilers, which lead to the launcher.

ROOT, CLANG and the folder BITCODE are empty for a toolchain that has none.
It also makes the programs that pretend.py answers for; git is one if asked, or if there is none.
Prints, as JSON, the variables that name the compilers.
"""

import contextlib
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
ABOUT_THE_CARD = ["rocminfo", "rocm_agent_enumerator", "amdgpu-arch"]


def write_wrapper(path: Path, args: List[str], program: str = "launcher") -> None:
    command = [sys.executable, "-I", "-S", str(RUNTIME / program), *args]
    if program == "launcher":
        command = [str(RUNTIME / "dcuforge-launcher"), "compile", *args]
    path.write_text(
        '#!/bin/sh\nexec {} "$@"\n'.format(" ".join(map(shlex.quote, command))), encoding="utf-8"
    )
    path.chmod(0o755)


def mirror(real: Path, shadow: Path) -> None:
    """Link to each entry of `real`, but for the folders on the way to a hipcc."""
    shadow.mkdir()
    for entry in real.iterdir():
        if entry.name == "hipcc":
            write_wrapper(shadow / entry.name, [str(entry)])
        elif (
            entry.name in ("bin", "hip")
            and entry.is_dir()
            and len(shadow.relative_to(SHADOW).parts) < 2
        ):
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


def wrap_by_name(names: List[str]) -> None:
    """Makefiles name their compilers outright."""
    for name, path in ((name, shutil.which(name)) for name in names):
        if path:
            with contextlib.suppress(FileNotFoundError):
                (SHADOW / "bin" / name).unlink()
            write_wrapper(SHADOW / "bin" / name, [path])


def make_pretended(with_git: bool, with_nvcc: bool) -> None:
    PRETEND.mkdir()
    if shutil.which("cmake") or (RUNTIME.parent / "packages/bin/cmake").exists():
        write_wrapper(PRETEND / "cmake", [], "native/cmake.py")
    with_git = with_git or not shutil.which("git")
    for name in [*ABOUT_THE_CARD, *(["git"] if with_git else [])]:
        write_wrapper(PRETEND / name, [name], "pretend.py")
    # A setup.py may call them by their path in the root.
    for name in ABOUT_THE_CARD:
        in_root = SHADOW / "bin" / name
        real = os.readlink(in_root) if in_root.is_symlink() else ""
        with contextlib.suppress(FileNotFoundError):
            in_root.unlink()
        write_wrapper(in_root, ["--or", real, name], "pretend.py")
    # DTK's own nvcc, where a script has put it on PATH, is the user's choice.
    if with_nvcc and not shutil.which("nvcc") and not os.path.lexists(SHADOW / "bin/nvcc"):
        write_wrapper(SHADOW / "bin/nvcc", ["nvcc"], "pretend.py")


def main(root: str, clang: str, bitcode: str, options: List[str]) -> None:
    if root:
        mirror(Path(root), SHADOW)
    (SHADOW / "bin").mkdir(parents=True, exist_ok=True)
    TOOLS.mkdir()
    write_wrapper(TOOLS / "dcuforge-launcher", [])
    make_pretended("--git" in options, bool(root) and "--archive" not in options)
    wrap_by_name(["cc", "c++", "gcc", "g++", "amdclang++"] if "--archive" in options else [])
    variables = {"CC": wrap_host_compiler("CC", "gcc"), "CXX": wrap_host_compiler("CXX", "g++")}
    if not os.environ.get("CXX"):
        variables["DCUFORGE_DEFAULT_CXX"] = variables["CXX"]
    if clang:
        # CMake's HIP language refuses hipcc.
        variables["HIPCXX"] = "dcuforge-hip-clang++"
        libraries = ["--rocm-device-lib-path=" + bitcode, "-Qunused-arguments"] if bitcode else []
        write_wrapper(TOOLS / variables["HIPCXX"], [clang, "--driver-mode=g++", *libraries])
    print(json.dumps(variables))


main(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4:])
