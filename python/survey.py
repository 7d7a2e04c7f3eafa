"""Print, as JSON, what the sourced scripts left: environment, Python, HIP root and resources.

It runs before every build, so it must not import torch.
"""

import contextlib
import hashlib
import importlib.util
import json
import math
import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Dict, List, Optional

INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


def hip_root() -> Optional[str]:
    candidates = [os.environ.get(name) for name in ("ROCM_HOME", "ROCM_PATH", "DTKROOT")]
    # ROCm as Python packages. Its hipcc on PATH is a script of the environment, which is no root.
    packages = map(importlib.util.find_spec, ("_rocm_sdk_devel", "_rocm_sdk_core"))
    candidates += [
        os.path.dirname(package.origin) for package in packages if package and package.origin
    ]
    on_path = shutil.which("hipcc")
    if on_path:
        candidates += [
            str(Path(path).parent.parent) for path in (on_path, os.path.realpath(on_path))
        ]
    candidates += ["/opt/dtk", "/opt/rocm"]
    return next((root for root in candidates if root and Path(root, "bin/hipcc").exists()), None)


def add_driver_libraries(root: str) -> None:
    """DTK's env.sh falls back on the driver's libraries in the root, and its modules do not."""
    in_root = sorted([*Path(root).glob(".hyhal/lib"), *Path(root).glob(".hyhal/*/lib")])
    # The host's come first: they suit its kernel driver.
    folders = [*Path("/opt/hyhal").glob("lib"), *in_root]
    present = [entry for entry in os.environ.get("LD_LIBRARY_PATH", "").split(":") if entry]
    missing = [str(folder) for folder in folders if str(folder) not in present]
    if missing:
        os.environ["LD_LIBRARY_PATH"] = ":".join(present + missing)


def cuda_header_folders(root: Optional[str]) -> List[str]:
    """The real paths of the folders that hold CUDA's own headers."""
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    candidates = [os.path.join(home, "include") for home in homes if home]
    for name in INCLUDE_VARIABLES:
        candidates += [entry for entry in os.environ.get(name, "").split(":") if entry]
    folders = {
        os.path.realpath(folder) for folder in candidates if Path(folder, "vector_types.h").exists()
    }
    if root and Path(root, "cuda").is_dir():
        folders.add(os.path.realpath(os.path.join(root, "cuda")))
    return sorted(folders - {"/usr/include"})


def numbers_in(path: Path) -> List[int]:
    """The positive numbers in a cgroup file: none if it is absent or sets no limit."""
    with contextlib.suppress(OSError):
        return [int(word) for word in path.read_text().split() if word.isdigit()]
    return []


def cgroup_folders() -> List[Path]:
    """Those of this process and all above them: a Slurm job's limits are not at the top."""
    folders = []
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own = Path(path.lstrip("/"))
            folders += [Path("/sys/fs/cgroup", controllers, above) for above in (own, *own.parents)]
    return folders


def cores() -> int:
    limits = [len(os.sched_getaffinity(0))]
    for folder in cgroup_folders():
        version_1 = numbers_in(folder / "cpu.cfs_quota_us")
        version_1 += numbers_in(folder / "cpu.cfs_period_us")
        version_2 = numbers_in(folder / "cpu.max")
        for numbers in (version_1, version_2):
            if len(numbers) == 2:
                quota, period = numbers
                limits.append(math.ceil(quota / period))
    return min(limits)


def memory_bytes() -> int:
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    limits = [int(fields.get("MemAvailable", fields["MemTotal"]).split()[0]) * 1024]
    for folder in cgroup_folders():
        limits += numbers_in(folder / "memory.max")
        limits += numbers_in(folder / "memory.limit_in_bytes")
    return min(limits)


def installed() -> Dict[str, str]:
    names = {path.name for folder in sys.path for path in Path(folder).glob("*-info")}
    databases = [
        Path("/var/lib", name) for name in ("dpkg/status", "rpm/Packages", "rpm/rpmdb.sqlite")
    ]
    sizes = [path.stat().st_size for path in databases if os.path.exists(path)]
    parts = {"python": [sys.version, sorted(names)], "all": [sys.version, sorted(names), sizes]}
    return {
        name: hashlib.sha256(ascii(part).encode()).hexdigest()[:20] for name, part in parts.items()
    }


def stamp(paths: List[str]) -> str:
    """Changes when one of the files is replaced, which tells that the probe must run again."""
    return " ".join(
        f"{os.path.realpath(path)}:{os.stat(path).st_size}:{os.stat(path).st_mtime}"
        for path in paths
    )


def is_text(value: str) -> bool:
    return not any("\udc80" <= character <= "\udcff" for character in value)


def main() -> None:
    root = hip_root()
    if root:
        add_driver_libraries(root)
    torch = importlib.util.find_spec("torch")
    watched = [
        sys.executable,
        torch.origin if torch else None,
        root and os.path.join(root, "bin/hipcc"),
    ]
    survey = {
        "env": {name: value for name, value in os.environ.items() if is_text(name + value)},
        "python": sys.executable,
        "python_prefix": sys.base_prefix,
        "python_compilers": [sysconfig.get_config_var(name) or "" for name in ("CC", "CXX")],
        "hip_root": root,
        "facade": cuda_header_folders(root),
        "cores": cores(),
        "memory_bytes": memory_bytes(),
        "stamp": stamp([path for path in watched if path]),
        "installed": installed(),
    }
    print(json.dumps(survey))


main()
