"""link_device.py HIP_ROOT OUT: compile the "cuda" device for a compile-only toolchain's torch, which is a CPU's.

A vendor's torch has that device already, so there OUT stays empty.
"""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from typing import Dict

HERE = Path(__file__).parent
sys.path.insert(1, str(HERE.parent))

from stubs import functions_of, write_stubs, write_unit  # noqa: E402


def placeholders_in(torch: Path) -> Dict[str, str]:
    """The functions that an extension can be linked with, and their names for people."""
    libraries = [torch / "lib/libc10_hip.so", torch / "lib/libtorch_hip.so"]
    # Those that lead to dcuforge_no_gpu. The others are inline functions that the libraries happen to hold.
    listing = subprocess.check_output(
        ["nm", "-D", "--print-size", "--defined-only", *map(str, libraries)], text=True
    )
    with_body = {fields[3] for fields in map(str.split, listing.splitlines()) if len(fields) == 4}
    symbols = [
        symbol
        for library in libraries
        for _, symbol in functions_of(library)
        if symbol not in with_body
    ]
    names = subprocess.check_output(["c++filt", "--no-params"], input="\n".join(symbols), text=True)
    return dict(zip(symbols, names.splitlines()))


def main(root: Path, out: Path) -> None:
    spec = importlib.util.find_spec("torch")
    if not (spec and spec.origin and (root / ".info/dcuforge-compile-only").exists()):
        return
    torch = Path(spec.origin).parent
    os.chdir(HERE)
    write_stubs(placeholders_in(torch))
    write_unit("device.cc")
    compiling = ["-std=c++17", "-O1", "-w", "-fPIC", "-D__HIP_PLATFORM_AMD__", "-DUSE_ROCM"]
    includes = [
        f"-I{folder}"
        for folder in (
            torch / "include",
            torch / "include/torch/csrc/api/include",
            root / "include",
        )
    ]
    linking = [
        "-shared",
        f"-L{torch}/lib",
        f"-Wl,-rpath,{torch}/lib",
        "-lc10",
        "-ltorch_cpu",
        "-ltorch_python",
    ]
    output = ["-o", str(out / "dcuforge-torch.so")]
    subprocess.check_call(["c++", *compiling, *includes, "device.cc", "stubs.s", *linking, *output])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())
