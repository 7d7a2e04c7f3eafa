"""build.py NAME ARGS...: build the project in this folder by CMake, Make or hipcc, and install it in $PREFIX."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List, Set

PREFIX = Path(os.environ["PREFIX"])
JOBS = os.environ["MAX_JOBS"]
SCRATCH = Path("dcuforge-build")
# The binaries that came with the source are older.
SOURCE_TIME = Path(__file__).stat().st_mtime
SOURCE_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c")


def run(*command: str) -> None:
    print(" ".join(map(shlex.quote, command)), flush=True)
    subprocess.check_call(command)


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def binaries() -> List[Path]:
    def is_binary(path: Path) -> bool:
        with open(path, "rb") as file:
            return file.read(7).startswith((b"\x7fELF", b"!<arch>"))

    return [path for path in sorted(Path().rglob("*")) if path.is_file() and is_binary(path)]


def installed() -> Set[Path]:
    return {path for path in PREFIX.rglob("*") if not path.is_dir()}


def install_what_was_made() -> None:
    """For a project that has no rule to install itself."""
    for path in (path for path in binaries() if path.stat().st_mtime > SOURCE_TIME):
        is_library = re.search(r"\.(a|so[\d.]*)$", path.name)
        folder = "lib" if is_library else "share" if path.suffix in (".co", ".hsaco") else "bin"
        if "CMakeFiles" not in path.parts and (folder != "bin" or os.access(path, os.X_OK)):
            (PREFIX / folder).mkdir(exist_ok=True)
            shutil.copy(
                path,
                PREFIX / folder,
                follow_symlinks=not path.is_symlink() or "/" in os.readlink(path),
            )


def by_cmake(args: List[str]) -> None:
    lists = "".join(map(text_of, sorted(Path().rglob("CMakeLists.txt"))))
    # Before CMake knew HIP as a language, such a project was built with hipcc as its C++ compiler.
    if "hip::device" in lists and not re.search(
        r"(?i:project|enable_language)\s*\([^)]*\bHIP\b", lists
    ):
        os.environ["CXX"] = "hipcc"
    before = installed()
    run("cmake", "-S", ".", "-B", str(SCRATCH), *args)
    run("cmake", "--build", str(SCRATCH))
    run("cmake", "--install", str(SCRATCH), "--prefix", str(PREFIX))
    if installed() == before:
        install_what_was_made()


def by_make(makefile: Path, args: List[str]) -> None:
    text = text_of(makefile)
    # By its absolute path, a hipcc would get no fix.
    pinned = [f"{name}=hipcc" for name in re.findall(r"(?m)^(\w+)\s*[:?]?=\s*/\S*/hipcc\s*$", text)]
    run("make", "-f", str(makefile), "-j" + JOBS, *pinned, *args)
    if re.search(r"(?m)^install\s*:", text) and re.search(r"(?i)\$[({]prefix[)}]", text):
        variables = [arg for arg in args if "=" in arg]
        run(
            "make",
            "-f",
            str(makefile),
            "install",
            f"PREFIX={PREFIX}",
            f"prefix={PREFIX}",
            *pinned,
            *variables,
        )
    else:
        install_what_was_made()


def defines_main(object_file: str) -> bool:
    """The source cannot tell: a header or a macro may bring it, and `#if` may take it away."""
    symbols = subprocess.check_output(["nm", "--defined-only", "--portability", object_file])
    return re.search(rb"(?m)^main [TW] ", symbols) is not None


def by_hipcc(name: str, args: List[str]) -> None:
    """Each file with a `main` gives a program; with none, all give one library."""
    paths = [
        path
        for folder in (Path(), Path("src"))
        for path in sorted(folder.glob("*"))
        if path.is_file()
    ]
    texts: Dict[Path, str] = {
        path: text_of(path) for path in paths if path.suffix.lower() in SOURCE_SUFFIXES
    }
    included = {
        Path(it).name
        for text in texts.values()
        for it in re.findall(r'(?m)^\s*#\s*include\s*"([^"]+)', text)
    }
    objects = {path: str(SCRATCH / f"{path}.o") for path in texts if path.name not in included}
    (SCRATCH / "src").mkdir(parents=True)
    flags = [arg for arg in args if not arg.startswith(("-l", "-L", "-Wl,"))]

    def compile_one(path: Path) -> None:
        compiler = [os.environ["CC"]] if path.suffix == ".c" else ["hipcc", "-std=c++17"]
        language = ["-x", "hip"] if path.suffix not in SOURCE_SUFFIXES else []
        run(
            *compiler,
            "-O3",
            "-fPIC",
            "-I.",
            "-Iinclude",
            *flags,
            "-c",
            *language,
            f"./{path}",
            "-o",
            objects[path],
        )

    with ThreadPoolExecutor(int(JOBS)) as pool:
        list(pool.map(compile_one, objects))
    programs = [path for path in objects if defines_main(objects[path])]
    shared = [objects[path] for path in objects if path not in programs]
    (PREFIX / ("bin" if programs else "lib")).mkdir(exist_ok=True)
    for path in programs:
        program = name if path.stem == "main" else path.stem
        run("hipcc", objects[path], *shared, "-o", str(PREFIX / "bin" / program), *args)
    if not programs:
        run("hipcc", "-shared", *shared, "-o", str(PREFIX / "lib" / f"lib{name}.so"), *args)


def main(name: str, args: List[str]) -> None:
    os.environ.setdefault("LD_RUN_PATH", "$ORIGIN/../lib")
    files = {path.name.lower(): path for path in sorted(Path().iterdir())}
    makefile = files.get("gnumakefile") or files.get("makefile")
    if "cmakelists.txt" in files:
        files["cmakelists.txt"].rename("CMakeLists.txt")
        by_cmake(args)
    elif makefile:
        by_make(makefile, args)
    else:
        by_hipcc(name, args)


try:
    main(sys.argv[1], sys.argv[2:])
except subprocess.CalledProcessError as error:
    sys.exit(error.returncode)
