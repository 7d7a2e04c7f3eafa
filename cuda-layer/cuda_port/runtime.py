"""Gives the calls of CUDA's runtime HIP's names, in a source that no hipify has seen."""

import os
import re
from typing import Dict, List, Tuple

from .text import masked
from .unit import Unit, read

HEADERS = [
    (r"cuda(_runtime(_api)?)?\.h", "hip/hip_runtime.h"),
    (r"device_(launch_parameters|functions)\.h|vector_(types|functions)\.h", "hip/hip_runtime.h"),
    (r"cuda_fp16\.h(pp)?", "hip/hip_fp16.h"),
]
# How a name of CUDA's begins, and how HIP's then does. The first that gives a name of HIP's counts.
PREFIXES = [
    ("cudaDeviceProp", "hipDeviceProp_t"),
    ("cudaDevAttr", "hipDeviceAttribute"),
    ("cudaMallocHost", "hipHostMalloc"),
    ("cudaHostAlloc", "hipHostMalloc"),
    ("cudaFreeHost", "hipHostFree"),
    ("cudaThreadSynchronize", "hipDeviceSynchronize"),
    ("cuda", "hip"),
]


def names_of_hip(root: str) -> Dict[str, str]:
    """By their lower case, in which a few differ from CUDA's."""
    paths = (
        os.path.join(root, "include/hip", name) for name in ("hip_runtime_api.h", "driver_types.h")
    )
    texts = (masked(read(path)) for path in paths if os.path.isfile(path))
    return {name.lower(): name for text in texts for name in re.findall(r"\bhip[A-Z]\w+", text)}


def names(unit: Unit) -> List[Tuple[str, str]]:
    """What HIP has no name for stays, for the repairs to see."""
    used = {name for file in unit.files for name in re.findall(r"\bcuda[A-Z]\w+", file.code)}
    known = names_of_hip(unit.root) if used else {}
    table = []
    # A project may have its own list of macros for this.
    for name in (name for name in sorted(used) if not unit.has(rf"#\s*define\s+{name}\b")):
        twins = (
            known.get((hip + name[len(cuda) :]).lower())
            for cuda, hip in PREFIXES
            if name.startswith(cuda)
        )
        table += [(rf"\b{name}\b", twin) for twin in twins if twin][:1]
    return table
