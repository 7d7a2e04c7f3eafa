"""examine_environment.py LIBRARY...

Print, as JSON, what this Python has, and what the loader would find for it.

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
STRING_ASSIGNMENT = re.compile(r"(?m)^(\w+)[^=\n]*= *['\"](.+)['\"]")
SYMBOL_OF_PLATFORM = re.compile(r"_ZN?K?(3c10|2at|5torch)|hip|cuda|nccl")


def matches_in(folder: str, pattern: str) -> List[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))


def in_packages(pattern: str) -> List[str]:
    return [path for folder in sys.path[1:] for path in matches_in(folder, pattern)]


def output_of(command: List[str], env: Optional[Dict[str, str]] = None) -> str:
    try:
        return subprocess.run(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ).stdout
    except OSError:
        return ""


def torch_build(stated: Dict[str, str]) -> str:
    version = stated.get("__version__", "")
    if "dtk" in stated or "dtk" in version or "+das" in version:
        return "dtk"
    if "hip" in stated:
        return "rocm"
    return "cuda" if "cuda" in stated else "cpu"


def torch_facts() -> Dict[str, str]:
    paths = in_packages("torch/version.py")
    if not paths:
        return {"torch_build": "absent"}
    stated = dict(STRING_ASSIGNMENT.findall(Path(paths[0]).read_text(errors="replace")))
    return {"torch": stated.get("__version__", ""), "torch_build": torch_build(stated)}


def facts() -> Dict[str, str]:
    known = {"python": "{}.{}".format(*sys.version_info), **torch_facts()}
    known["glibc"] = (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2]
    for name in ("torchvision", "numpy", "setuptools", "pip"):
        found = in_packages(f"{name}-[0-9]*.dist-info")
        if found:
            known[name] = Path(found[0]).stem.partition("-")[2]
    named = [os.environ.get(name, "") for name in ("DTKROOT", "ROCM_PATH", "ROCM_HOME")]
    root = next(filter(os.path.isdir, [*named, "/opt/dtk", "/opt/rocm"]), None)
    if root:
        known["root"] = root
        known["platform"] = "dtk" if "dtk" in os.path.realpath(root).lower() else "rocm"
    return {name: value for name, value in known.items() if value}


def whereabouts(library: str) -> Dict[str, str]:
    """Whether the loader finds it, or else where it lies, or which other version does."""
    cached = re.findall(r"(?m)=> (/.*)$", output_of(["/sbin/ldconfig", "-p"]))
    searched = [
        *filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")),
        *set(map(os.path.dirname, cached)),
    ]
    others = []
    for root in ROOTS:
        for lib in ("lib", "lib64", "*/lib"):
            others += sorted(glob.glob(f"{root}/{lib}"))
    others += in_packages("*/lib")
    for state, folders in (("found", searched), ("off-path", others)):
        for folder in folders:
            if os.path.exists(os.path.join(folder, library)):
                return {"library_state": state, "library_folder": folder}
    stem = glob.escape(library.partition(".so")[0])
    for folder in searched + others:
        versions = sorted(glob.glob(f"{glob.escape(folder)}/{stem}.so.*"))
        if versions:
            return {"library_state": "other-version", "other_library": versions[0]}
    return {"library_state": "absent"}


def extensions() -> Iterator[str]:
    for path in in_packages("*.so") + in_packages("*/*.so") + in_packages("*/*/*.so"):
        if "/torch/" not in path and os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                if b"libc10.so\0" in file.read(SEARCHED_BYTES):
                    yield path


def complaints() -> Iterator[str]:
    """In the words of a failed import.

    An extension is bound after torch, whose libraries Python would have loaded.
    """
    torch = in_packages("torch/lib/libtorch_python.so")[:1]
    folders = [*map(os.path.dirname, torch), os.environ.get("LD_LIBRARY_PATH", "")]
    env = {**os.environ, "LC_ALL": "C", "LD_LIBRARY_PATH": ":".join(filter(None, folders))}
    for path in [*torch, *list(extensions())[:MAX_EXTENSIONS]]:
        said = output_of(["ldd", "-r", path], env)
        missing = re.findall(r"(\S+) => not found", said)
        yield from (f"{path}: {name}: cannot open shared object file" for name in missing)
        yield from re.findall(r"(?m)^.*version `\S+' not found.*", said)
        if missing:
            continue
        for symbol, file in re.findall(r"undefined symbol: (?!_?Py)(\w+).*\t\((.*)\)", said):
            # A package's library may take its own symbols from one that the package loads first.
            if path in torch or SYMBOL_OF_PLATFORM.match(symbol):
                yield f"{file}: undefined symbol: {symbol}"


lines = list(complaints())
libraries = {*sys.argv[1:], *re.findall(r"(\S+): cannot open shared", "\n".join(lines))}
answer = {
    "facts": facts(),
    "complaints": "\n".join(lines),
    "libraries": {it: whereabouts(it) for it in libraries},
}
print(json.dumps(answer))
