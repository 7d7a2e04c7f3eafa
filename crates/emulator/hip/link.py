"""link.py HIP_ROOT OUT: link the emulator's core with the HIP layer, as a stand-in for this toolchain's libamdhip64.

It has the real library's name, and all its functions in their versions. One that the layer lacks says its own name.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Dict, List

from stubs import functions_of, objdump, write_stubs, write_unit

HERE = Path(__file__).parent


def first_of(root: Path, patterns: List[str], what: str) -> Path:
    folders = [root, root / "hip", Path("/usr")]
    found = [
        path for folder in folders for pattern in patterns for path in sorted(folder.glob(pattern))
    ]
    if not found:
        sys.exit(f"the toolchain in {root} has no {what}")
    return found[0]


def write_exports(real: Path) -> None:
    by_version: Dict[str, List[str]] = {}
    for version, name in functions_of(real):
        # Templates of the C++ library would replace those of the program.
        if "hip" in name.lower() or name.startswith("__gnu_"):
            by_version.setdefault(version, []).append(name)
    write_stubs({name: name for names in by_version.values() for name in names})
    by_version.setdefault("", []).append("dcuforge_lacks")
    if len(by_version) > 1:
        by_version["unversioned"] = by_version.pop("")
    nodes = [f"{version} {{ global: {'; '.join(names)};" for version, names in by_version.items()]
    Path("versions.map").write_text(" };\n".join(nodes) + " local: *; };\n")


def write_error_names(header: Path) -> None:
    errors = re.findall(r"\b(hipSuccess|hipError\w+) *= *(\d+)", header.read_text(errors="replace"))
    Path("errors.inc").write_text("".join(f"ERROR({name}, {number})\n" for name, number in errors))


def main(root: Path, out: Path) -> None:
    real = first_of(
        root,
        ["lib/libamdhip64.so", "lib64/libamdhip64.so", "lib/*/libamdhip64.so"],
        "libamdhip64.so",
    )
    header = first_of(root, ["include/hip/hip_runtime_api.h"], "hip_runtime_api.h")
    soname = re.findall(r"SONAME\s+(\S+)", objdump("-p", real)) or [real.name]
    out.mkdir(parents=True, exist_ok=True)
    os.chdir(HERE)
    write_exports(real)
    write_error_names(header)
    write_unit("layer.cc")
    includes = [f"-I{header.parents[1]}", f"-I{root / 'include'}", "-D__HIP_PLATFORM_AMD__"]
    subprocess.check_call(
        ["c++", "-std=c++11", "-O1", "-fPIC", "-fvisibility=hidden", *includes, "-c", "layer.cc"]
    )
    for core in ("plain", "vector"):
        linking = [
            "-shared",
            f"-Wl,-soname,{soname[0]},--version-script,versions.map,--gc-sections,-z,defs,-Bsymbolic",
        ]
        inputs = ["layer.o", "stubs.s", f"core-{core}.o", "-pthread", "-ldl", "-lrt"]
        subprocess.check_call(["c++", *linking, *inputs, "-o", str(out / f"dcuforge-{core}.so")])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())
