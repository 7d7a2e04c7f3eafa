"""Runs as a build's step. Prints the milliseconds of each call that no compiler accounts for."""

import importlib.util
import statistics
import subprocess
import time
from pathlib import Path
from typing import List

# The launcher caches nothing for a script of the user's, so these lie among the system's programs.
TIMED = Path("/usr/bin/timed")
SPANS = Path("/tmp/spans")
# Not imported, since a large Python takes long to start a program.
TORCH = Path(getattr(importlib.util.find_spec("torch"), "origin", "")).parent
WITH_TORCH = ["-std=c++17", f"-I{TORCH}/include", f"-I{TORCH}/include/torch/csrc/api/include"]
KERNEL = "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n"
SOURCES = {
    "host.cpp": "int twice(int x) { return 2 * x; }\n",
    "kernel.hip": "#include <hip/hip_runtime.h>\n" + KERNEL,
    "kernel.cu": "#include <cuda_runtime.h>\n" + KERNEL,
}
SAMPLES = 7


def install_timed(name: str, real: str) -> None:
    subprocess.check_call(["install", "-D", "timed.sh", str(TIMED / name)])
    (TIMED / f"{name}.real").write_text(f'#!/bin/sh\nexec {real} "$@"\n')
    (TIMED / f"{name}.real").chmod(0o755)


def added_milliseconds(source: str, flags: List[str]) -> float:
    command = [str(TIMED / "g++")]
    if not source.endswith(".cpp"):
        command = [str(TIMED / "hipcc"), "--offload-arch=gfx906"]
    SPANS.write_text("")
    began = time.perf_counter()
    subprocess.check_call(["dcuforge-launcher", *command, *flags, "-c", source, "-o", "out.o"])
    seconds = time.perf_counter() - began
    for span in SPANS.read_text().splitlines():
        start, end = map(float, span.split())
        seconds -= end - start
    return 1000 * seconds


def show(case: str, samples: List[float]) -> None:
    each = " ".join(f"{sample:.0f}" for sample in samples)
    print(f"  {case:40} median {statistics.median(samples):4.0f} ms of {each}", flush=True)


def time_source(source: str, text: str, flags: List[str]) -> None:
    compiles = []
    for edit in range(1 + SAMPLES):
        Path(source).write_text(f'{text}#include "own.h"\nint edit_{edit};\n')
        compiles.append(added_milliseconds(source, flags))
    name = f"{source} with torch's headers" if flags else source
    # The first makes the precompiled headers.
    show(f"compile, {name}", compiles[1:])
    show(f"hit, {name}", [added_milliseconds(source, flags) for _ in range(SAMPLES)])
    assert not SPANS.read_text(), "the cache has missed"


def main() -> None:
    Path("own.h").write_text("int own;\n")
    install_timed("g++", "/usr/bin/g++")
    install_timed("hipcc", "/opt/dtk/bin/hipcc")
    for source, text in SOURCES.items():
        time_source(source, text, [])
    for source, text in SOURCES.items():
        time_source(source, "#include <torch/all.h>\n" + text, WITH_TORCH)


main()
