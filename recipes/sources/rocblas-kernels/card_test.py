"""Runs rocblas-multiply on the archive's kernels.

First librocblas picks among them all, and then among the fallbacks alone.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List, Tuple

import msgpack

LIBRARY = Path(os.environ["PREFIX"], "lib/rocblas/library")
# With this, librocblas names each kernel that it launches.
TELLS_KERNELS = {"TENSILE_DB": "0x40"}


def multiply(library: Path, families: List[str]) -> Tuple[int, int]:
    """Returns how many different kernels ran, in assembly and in HIP.

    Only tuned logic has kernels in assembly.
    """
    env = {**os.environ, **TELLS_KERNELS, "ROCBLAS_TENSILE_LIBPATH": str(library)}
    result = subprocess.run(
        ["rocblas-multiply", *families], env=env, stdout=subprocess.PIPE, errors="replace"
    )
    if result.returncode != 0:
        sys.exit(1)
    kernels = set(re.findall(r"^Kernel (Cijk_A\S+)", result.stdout, re.MULTILINE))
    in_assembly = {name for name in kernels if "_KLA" in name}
    return len(in_assembly), len(kernels - in_assembly)


def copy_fallbacks(folder: Path) -> None:
    for path in LIBRARY.glob("*.hsaco"):
        (folder / path.name).symlink_to(path)
    for path in LIBRARY.glob("*.dat"):
        index = msgpack.unpackb(path.read_bytes())
        # The fallbacks' row is the last.
        del index["library"]["rows"][:-1]
        (folder / path.name).write_bytes(msgpack.packb(index))


def main() -> None:
    origins = json.loads((LIBRARY / "origins.json").read_text())["targets"]
    origin = next(iter(origins.values()))
    families = [*origin["tuned"], *origin["fallback"]]
    tuned, _ = multiply(LIBRARY, families)
    with tempfile.TemporaryDirectory() as folder:
        copy_fallbacks(Path(folder))
        _, fallbacks = multiply(Path(folder), families)
    if not fallbacks:
        sys.exit("error: librocblas launched none of the archive's kernels")
    print(f"{' '.join(families)}: right through {tuned} tuned and {fallbacks} fallback kernels")


main()
