"""bench_build.py DCUFORGE: time builds of torch-scatter against `--plain`, and check that they give its libraries."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any, Dict, List

CHECKOUT = Path(__file__).resolve().parent.parent
OPEN = ["--gpu", "Z100L", "--toolchain", "open"]
FACADE = ["--env-script", "/opt/dtk/cuda/env.sh"]
CLANG = ["--host-compiler", "clang"]

Report = Dict[str, Any]


def dcuforge(cache: str, *args: str) -> Any:
    env = {**os.environ, "DCUFORGE_CACHE_DIR": cache, "DCUFORGE_CONFIG_DIR": "config"}
    return subprocess.run([sys.argv[1], "-q", *args], env=env, capture_output=True, text=True)


def build(cache: str, recipe: str, *flags: str, status: str = "built") -> Report:
    started = time.monotonic()
    result = dcuforge(cache, "build", recipe, *OPEN, "--source", "source", "--json", *flags)
    report: Report = json.loads(result.stdout)["builds"][0]
    if report["status"] != status:
        sys.exit(f"a build ended as {report['status']}, not as {status}\n{result.stderr}")
    report["apart"] = report["times"]["image"] + report["times"]["check"]
    report["time"] = time.monotonic() - started - report["apart"]
    return report


def libraries(report: Report) -> Dict[str, bytes]:
    with zipfile.ZipFile(report["artifacts"][0]["path"]) as wheel:
        return {name: wheel.read(name) for name in wheel.namelist() if name.endswith(".so")}


def gpu_code(library: bytes) -> bytes:
    Path("library.so").write_bytes(library)
    subprocess.run(["objcopy", "-O", "binary", "--only-section=.hip_fatbin", "library.so", "code"], check=True)
    return Path("code").read_bytes()


def edit(*patterns: str) -> None:
    """Each file is compiled again, and since only a comment is added, to the same object."""
    for path in (path for pattern in patterns for path in Path("source/csrc").rglob(pattern)):
        path.write_text(f"{path.read_text()}\n// {time.time()}\n")


def bare_setup_py() -> float:
    script = """. /opt/dtk/env.sh; cp -r /source /tmp/source; cd /tmp/source
        CPATH=/shim FORCE_ONLY_CUDA=1 PYTORCH_ROCM_ARCH=gfx906 python setup.py bdist_wheel"""
    mounts = [f"-v{Path.cwd()}/source:/source:ro", f"-v{CHECKOUT}/header-shims/half-intrinsics/include:/shim:ro"]
    started = time.monotonic()
    command = ["docker", "run", "--rm", *mounts, "dcuforge/open:latest", "bash", "-ec", script]
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - started


def get_source() -> None:
    fetched = dcuforge("fetched", "fetch", "torch-scatter", *OPEN)
    if fetched.returncode != 0:
        sys.exit(fetched.stderr)
    recipe = (CHECKOUT / "recipes/torch-scatter.toml").read_text()
    with tarfile.open(next(path for path in Path("fetched/store/sha256").iterdir() if path.name in recipe)) as archive:
        archive.extractall()
    next(Path().glob("torch_scatter-*")).rename("source")
    Path("known.toml").write_text(recipe.replace("[build]\n", '[build]\nshims = ["half-intrinsics"]\n'))


def main() -> None:
    get_source()
    misses: List[str] = []

    def show(case: str, report: Report, baseline: Report, floor: float) -> None:
        ratio = baseline["time"] / report["time"]
        print(f"| {case} | {report['time']:.1f} s | {ratio:.1f}× | {floor}× |", flush=True)
        misses.extend([case] if ratio < floor else [])
        if report["artifacts"]:
            made = libraries(report)
            if not all(
                gpu_code(made[it]) == gpu_code(expected[it]) if "clang" in case else made == expected for it in made
            ):
                sys.exit(f"{case}: the libraries differ from those of --plain")

    print("| case | time | ratio | floor |\n| --- | --- | --- | --- |")
    plain = build("fetched", "known.toml", "--plain")
    expected = libraries(plain)
    print(f"| `--plain` | {plain['time']:.1f} s | | |\n| bare `setup.py` | {bare_setup_py():.1f} s | | |", flush=True)
    show("empty caches", build("warm", "known.toml"), plain, 2)
    show("empty caches, both repairs to be found", build("empty", "torch-scatter", *FACADE), plain, 1.5)
    edit("*.cu", "*.cpp")
    show("headers precompiled, every file edited", build("warm", "known.toml"), plain, 2.4)
    edit("scatter_cuda.cu")
    show("one kernel file edited", build("warm", "known.toml"), plain, 8)
    show("nothing changed", build("warm", "known.toml", status="cached"), plain, 100)
    build("warm", "known.toml", *CLANG)
    edit("*.cu", "*.cpp")
    show("headers precompiled, every file edited, clang", build("warm", "known.toml", *CLANG), plain, 5)
    failing = ["torch-scatter", *FACADE, "--no-repair"]
    slow = build("fetched", *failing, "--plain", status="failed")
    print(f"| first failure named, `--plain` | {slow['time']:.1f} s | | |")
    show("first failure named", build("fetched", *failing, status="failed"), slow, 3)
    print(f"\nTimed apart: packing and checks, {plain['apart']:.1f} s a build. Below the floor: {misses or 'none'}.")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
