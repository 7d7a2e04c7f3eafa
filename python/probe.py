"""probe.py ROOT TARGET...: print, as JSON, what the toolchain holds and which targets it compiles.

ROOT is empty for a toolchain with no HIP.
"""

import importlib
import importlib.util
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Dict, List, Optional


def first_line(path: Path) -> Optional[str]:
    return path.read_text().strip().split("\n")[0] if path.is_file() else None


def refusal(root: Path, *flags: str) -> Optional[str]:
    """What hipcc says against the flags.

    The file is empty, so that no repairable header fault gets in the way.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.hip").touch()
        command = [
            str(root / "bin/hipcc"),
            *flags,
            "-nogpuinc",
            "--cuda-device-only",
            "-c",
            "empty.hip",
        ]
        result = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    if result.returncode == 0:
        return None
    return result.stderr.strip() or f"hipcc exited with {result.returncode}"


def output(*command: str, source: str = "") -> str:
    """What a compiler prints for a source in the current folder, or nothing if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("probe.cpp", "probe.hip"):
            Path(folder, name).write_text(source)
        env = {**os.environ, "SOURCE_DATE_EPOCH": "0", "LC_ALL": "C"}
        try:
            return subprocess.run(
                command, cwd=folder, env=env, capture_output=True, errors="replace"
            ).stdout
        except OSError:
            return ""


def version_of(compiler: str) -> List[str]:
    lines = output(compiler, "--version").splitlines()
    return [
        line
        for line in lines
        if re.search(r"\d\.\d", line) and not line.startswith(("Installed", "Config"))
    ]


def default_launch_bound(hipcc: List[str]) -> Optional[int]:
    listing = output(
        *hipcc, "-S", "-o", "-", "probe.hip", source="__attribute__((global)) void kernel() {}"
    )
    bound = re.search(r"max_flat_workgroup_size: *(\d+)", listing)
    return int(bound[1]) if bound else None


def clang_of(hipcc: List[str]) -> Dict[str, Optional[str]]:
    """The program that hipcc compiles with, and its folder of device libraries."""
    if not os.path.exists(hipcc[0]):
        return {}
    said = subprocess.run(
        [*hipcc, "-###", "-x", "hip", "-c", "/dev/null"], capture_output=True, errors="replace"
    ).stderr
    clang = re.search(r'"([^"]+)" "-cc1"', said)
    libraries = re.search(r'"([^"]+)/ocml\.bc"', said)
    return {
        "clang": clang[1] if clang else None,
        "device_libraries": libraries[1] if libraries else None,
    }


def lacking_stage(hipcc: List[str], clang: Optional[str]) -> Optional[str]:
    """What the compiler cannot do of all that the CUDA layer's stages ask of it."""
    if not clang:
        return "list its steps for -###"
    kernel = "__attribute__((global)) void kernel(int* out) { *out = 1; }"
    tokens = output(*hipcc, "-E", "probe.hip", source=kernel)
    front_end = [clang, "-cc1", "-triple", "amdgcn-amd-amdhsa", "-fcuda-is-device", "-o", "-"]
    module = output(*front_end, "-emit-llvm", "-x", "hip-cpp-output", "probe.hip", source=tokens)
    if "amdgpu_kernel" not in module:
        return "turn preprocessed source into LLVM IR as text"
    if "store ptr " not in module:
        return "write LLVM IR with opaque pointers, as clang 15 and later do"
    if "s_endpgm" not in output(*front_end, "-S", "-x", "ir", "probe.hip", source=module):
        return "generate code from LLVM IR as text"
    return None


def fixes_time(compiler: List[str], file: str) -> bool:
    return "1970" in output(*compiler, "-E", "-P", file, source="__DATE__")


def package_version(name: str) -> Optional[str]:
    try:
        return str(importlib.import_module(name).__version__)
    except ImportError:
        return None


def standard_header_folders() -> List[str]:
    """Where g++ finds the C++ standard library."""
    if not shutil.which("g++"):
        return []
    result = subprocess.run(
        ["g++", "-xc++", "-E", "-v", "/dev/null"], capture_output=True, errors="replace"
    )
    return re.findall(r"(?m)^ (/\S*/c\+\+/\S*)$", result.stderr)


def ask_compilers(root: Path, targets: List[str]) -> Dict[str, Any]:
    refusals = {target: refusal(root, "--offload-arch=" + target) for target in targets}
    accepted = [target for target in targets if refusals[target] is None]
    target = [*accepted, *targets, "gfx906"][0]
    hipcc = [str(root / "bin/hipcc"), "--offload-arch=" + target, "-nogpuinc", "--cuda-device-only"]

    def takes(*flags: str) -> bool:
        return bool(accepted) and refusal(root, "--offload-arch=" + target, *flags) is None

    behind = clang_of(hipcc)
    return {
        "hipcc": version_of(hipcc[0]),
        **behind,
        "lacking_stage": lacking_stage(hipcc, behind.get("clang")),
        "launch_bound": default_launch_bound(hipcc),
        "fixes_time": fixes_time(hipcc, "probe.hip") and fixes_time(["g++"], "probe.cpp"),
        "takes_cuid": takes("-cuid=0"),
        "has_noundef": takes("-Xclang", "-no-enable-noundef-analysis"),
        "standard_headers": standard_header_folders(),
        "refusals": {target: said for target, said in refusals.items() if said},
    }


def ask_torch() -> Dict[str, Any]:
    if not importlib.util.find_spec("torch"):
        return {"torch": "", "hip": None, "cxx11_abi": False, "torch_folder": ""}
    import torch

    return {
        "torch": re.split(r"\+", str(torch.__version__))[0],
        "hip": torch.version.hip,
        "cxx11_abi": bool(torch._C._GLIBCXX_USE_CXX11_ABI),
        "torch_folder": os.path.dirname(torch.__file__),
    }


def vendor_of(root: Path) -> str:
    has_dtks_files = (root / ".dtk_version").exists() or any(root.glob("lib/libgalaxyhip*"))
    if has_dtks_files or "dtk" in root.resolve().name:
        return "dtk"
    return "rocm" if root.exists() else "cpu"


def main(root: Path, targets: List[str]) -> None:
    # Each half takes seconds.
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask_compilers, root, targets)
        torch = ask_torch()
    facts = answer.result()
    release = (
        first_line(root / ".info/rocm_version")
        or first_line(root / ".info/version")
        or torch["hip"]
        or ""
    )
    fingerprint = {
        "python": platform.python_version(),
        **torch,
        "vendor": vendor_of(root),
        "release": release.split("-")[0],
        "compile_only": first_line(root / ".info/dcuforge-compile-only"),
        "hipcc": facts.pop("hipcc"),
        "host_compiler": version_of("g++"),
        "glibc": os.confstr("CS_GNU_LIBC_VERSION"),
        "setuptools": package_version("setuptools"),
        "wheel": package_version("wheel"),
        "root": str(root) if root.exists() else "",
    }
    print(json.dumps({**facts, "fingerprint": fingerprint}))


main(Path(sys.argv[1] or "/nonexistent"), sys.argv[2:])
