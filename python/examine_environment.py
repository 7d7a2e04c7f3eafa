"""examine_environment.py LIBRARY...: print, as JSON, what this Python has, and what the loader would find for it.

No package is imported, and no library is run: `ldd` only binds them.
"""

import glob
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Dict, Iterator, List, Optional

ROOTS = [
    "/opt/dtk*",
    "/opt/rocm*",
    "/opt/hyhal",
    "/usr/local/hyhal",
    "/opt/*mpi*",
    "/usr/lib64/*mpi*",
    sys.prefix,
]
MAX_EXTENSIONS = 50
# The names of the libraries that one needs are near its start.
SEARCHED_BYTES = 8 << 20


def in_packages(pattern: str) -> List[str]:
    return [
        path
        for folder in sys.path[1:]
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))
    ]


def output_of(command: List[str], env: Optional[Dict[str, str]] = None) -> str:
    try:
        return subprocess.run(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ).stdout
    except OSError:
        return ""


def torch_facts() -> Dict[str, str]:
    for path in in_packages("torch/version.py")[:1]:
        stated = dict(
            re.findall(
                r"(?m)^(\w+)[^=\n]*= *['\"](.+)['\"]", Path(path).read_text(errors="replace")
            )
        )
        is_dtk = "dtk" in stated or any(
            mark in stated.get("__version__", "") for mark in ("dtk", "+das")
        )
        build = (
            "dtk"
            if is_dtk
            else "rocm"
            if "hip" in stated
            else "cuda"
            if "cuda" in stated
            else "cpu"
        )
        return {"torch": stated.get("__version__", ""), "torch_build": build}
    return {"torch_build": "absent"}


def facts() -> Dict[str, str]:
    known = {"python": "{}.{}".format(*sys.version_info), **torch_facts()}
    known["glibc"] = (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2]
    for name in ("torchvision", "numpy", "setuptools", "pip"):
        known.update(
            (name, Path(path).stem.partition("-")[2])
            for path in in_packages(f"{name}-[0-9]*.dist-info")[:1]
        )
    named = [os.environ.get(name, "") for name in ("DTKROOT", "ROCM_PATH", "ROCM_HOME")]
    for root in [it for it in [*named, "/opt/dtk", "/opt/rocm"] if it and os.path.isdir(it)][:1]:
        known.update(
            root=root, platform="dtk" if "dtk" in os.path.realpath(root).lower() else "rocm"
        )
    return {name: value for name, value in known.items() if value}


def whereabouts(library: str) -> Dict[str, str]:
    """Whether the loader finds it, or else where it lies, or which other version does."""
    cached = re.findall(r"(?m)=> (/.*)$", output_of(["/sbin/ldconfig", "-p"]))
    searched = [
        *filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")),
        *set(map(os.path.dirname, cached)),
    ]
    others = [
        it
        for root in ROOTS
        for lib in ("lib", "lib64", "*/lib")
        for it in sorted(glob.glob(f"{root}/{lib}"))
    ]
    others += in_packages("*/lib")
    for state, folders in (("found", searched), ("off-path", others)):
        for folder in (it for it in folders if os.path.exists(os.path.join(it, library))):
            return {"library_state": state, "library_folder": folder}
    stem = glob.escape(library.partition(".so")[0])
    for path in (
        it
        for folder in searched + others
        for it in sorted(glob.glob(f"{glob.escape(folder)}/{stem}.so.*"))
    ):
        return {"library_state": "other-version", "other_library": path}
    return {"library_state": "absent"}


def extensions() -> Iterator[str]:
    for path in in_packages("*.so") + in_packages("*/*.so") + in_packages("*/*/*.so"):
        if "/torch/" not in path and os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                if b"libc10.so\0" in file.read(SEARCHED_BYTES):
                    yield path


def complaints() -> Iterator[str]:
    """In the words of a failed import. An extension is bound after torch, whose libraries Python would have loaded."""
    torch = in_packages("torch/lib/libtorch_python.so")[:1]
    folders = [*map(os.path.dirname, torch), os.environ.get("LD_LIBRARY_PATH", "")]
    env = {**os.environ, "LC_ALL": "C", "LD_LIBRARY_PATH": ":".join(filter(None, folders))}
    for path in [*torch, *list(extensions())[:MAX_EXTENSIONS]]:
        said = output_of(["ldd", "-r", path], env)
        missing = re.findall(r"(\S+) => not found", said)
        yield from (f"{path}: {name}: cannot open shared object file" for name in missing)
        yield from re.findall(r"(?m)^.*version `\S+' not found.*", said)
        unbound = re.findall(
            r"undefined symbol: (?!_?Py)(\w+).*\t\((.*)\)", "" if missing else said
        )
        # A library of a package may take its own symbols from another that the package loads first.
        foreign = (
            it
            for it in unbound
            if path in torch or re.match(r"_ZN?K?(3c10|2at|5torch)|hip|cuda|nccl", it[0])
        )
        yield from (f"{file}: undefined symbol: {symbol}" for symbol, file in foreign)


lines = list(complaints())
libraries = {*sys.argv[1:], *re.findall(r"(\S+): cannot open shared", "\n".join(lines))}
answer = {
    "facts": facts(),
    "complaints": "\n".join(lines),
    "libraries": {it: whereabouts(it) for it in libraries},
}
print(json.dumps(answer))
