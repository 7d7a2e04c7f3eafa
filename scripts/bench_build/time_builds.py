"""time_builds.py DCUFORGE TOOLS [PACKAGE...]: time whole builds against `setup.py` with ninja.

The builds have default flags. TOOLS has ninja and ccache.
It also checks that all builds of a source give one wheel, with the GPU code of `--plain`.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
BINARY, TOOLS, *NAMED = sys.argv[1:]
OPEN = ["--gpu", "Z100L", "--toolchain", "open"]
# A build of a few seconds is too noisy to time once.
SHORT_RUNS = 3


class Build(NamedTuple):
    seconds: float
    megabytes: float
    libraries: Dict[str, bytes]


def environment(cache: str) -> Dict[str, str]:
    return {**os.environ, "DCUFORGE_CACHE_DIR": cache, "DCUFORGE_CONFIG_DIR": "config"}


def told(command: str, seconds: float) -> float:
    """A row of the table may be an hour away."""
    print(f"{command}: {seconds:.1f} s", file=sys.stderr)
    return seconds


def build(cache: str, *args: str) -> Build:
    started = time.monotonic()
    command = [BINARY, "-q", "build", *args, *OPEN, "--json"]
    with open("report.json", "w") as output, open("summary", "w") as summary:
        process = subprocess.Popen(command, env=environment(cache), stdout=output, stderr=summary)
        usage = os.wait4(process.pid, 0)[2]
    seconds = told(f"dcuforge build {Path(args[0]).name}", time.monotonic() - started)
    reports = json.loads(Path("report.json").read_text() or "{}").get("builds")
    if not reports or reports[0]["status"] != "built":
        sys.exit(f"{args[0]} was not built\n{Path('summary').read_text()}")
    report: Dict[str, Any] = reports[0]
    with zipfile.ZipFile(report["artifacts"][0]["path"]) as wheel:
        libraries = {name: wheel.read(name) for name in wheel.namelist() if name.endswith(".so")}
    return Build(seconds, usage.ru_maxrss / 1024, libraries)


def warm_cache(name: str) -> str:
    """A cache in which one other package has been built."""
    if not Path("warm").exists():
        build("warm", str(HERE / "decay"))
    shutil.copytree("warm", name)
    # Otherwise the copy would be written to disk while the build is timed.
    os.sync()
    return name


def with_ninja(source: str) -> float:
    shim = CHECKOUT / "header-shims/half-intrinsics/include"
    folders = {"source": Path(source).resolve(), "shim": shim, "tools": Path(TOOLS), "bench": HERE}
    mounts = [f"-v{folder}:/{name}:ro" for name, folder in folders.items()]
    Path("ccache").mkdir(exist_ok=True)
    user = ["--user", f"{os.getuid()}:{os.getgid()}", f"-v{Path.cwd()}/ccache:/ccache"]
    script = ["bash", "/bench/with_ninja.sh"]
    command = ["docker", "run", "--rm", *mounts, *user, "dcuforge/open:latest", *script]
    started = time.monotonic()
    result = subprocess.run(command, capture_output=True, errors="replace")
    if result.returncode != 0:
        sys.exit(f"setup.py failed\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
    return told(f"setup.py of {Path(source).name}", time.monotonic() - started)


def fetched_source(name: str) -> str:
    subprocess.run(
        [BINARY, "-q", "fetch", name, *OPEN],
        env=environment("fetched"),
        check=True,
        capture_output=True,
    )
    recipe = (CHECKOUT / f"recipes/{name}.toml").read_text()
    downloads = Path("fetched/store/sha256").iterdir()
    download = next(path for path in downloads if path.name in recipe)
    with tarfile.open(download) as archive:
        archive.extractall(f"{name}-source")
    return str(next(Path(f"{name}-source").iterdir()))


def gpu_code(library: bytes) -> bytes:
    Path("library.so").write_bytes(library)
    subprocess.run(
        ["objcopy", "-O", "binary", "--only-section=.hip_fatbin", "library.so", "code"], check=True
    )
    return Path("code").read_bytes()


def check_bytes(builds: List[Build], plain: Build) -> None:
    first = builds[0].libraries
    if any(other.libraries != first for other in builds):
        sys.exit("the libraries depend on the cache")
    if any(gpu_code(first[name]) != gpu_code(library) for name, library in plain.libraries.items()):
        sys.exit("the GPU code is not that of --plain")


def show(case: str, own: Build, baseline: float) -> Build:
    ratio = baseline / own.seconds
    times = f"{own.seconds:.1f} s | {baseline:.1f} s"
    print(f"| {case} | {times} | {ratio:.1f} | {own.megabytes:.0f} MB |", flush=True)
    return own


def small() -> None:
    source = str(HERE / "gate")
    baseline = with_ninja(source)
    runs = sorted(build(warm_cache(f"small-{number}"), source) for number in range(SHORT_RUNS))
    show("small extension, warm", runs[SHORT_RUNS // 2], baseline)
    cold = show("small extension, empty caches", build("small-empty", source), baseline)
    check_bytes([*runs, cold], build("fetched", source, "--plain", "--jobs", "2"))


def torch_scatter() -> None:
    source = fetched_source("torch-scatter")
    scatter = ["torch-scatter", "--source", source]
    baseline = with_ninja(source)
    builds = [
        show("torch-scatter, warm", build(warm_cache("scatter-warm"), *scatter), baseline),
        show("torch-scatter, empty caches", build("scatter-empty", *scatter), baseline),
    ]
    with open(f"{source}/csrc/cuda/scatter_cuda.cu", "a") as kernels:
        kernels.write(
            '\nstatic_assert(true, "an edit that ccache sees, and that changes no byte");\n'
        )
    edited = build("scatter-warm", *scatter)
    builds.append(show("torch-scatter, one kernel file edited", edited, with_ninja(source)))
    check_bytes(builds, build("fetched", *scatter, "--plain", "--jobs", "2"))


def mmcv() -> None:
    source = fetched_source("mmcv")
    warm = build(warm_cache("mmcv-warm"), "mmcv", "--source", source)
    show("mmcv, warm", warm, with_ninja(source))


PACKAGES = {"small": small, "torch-scatter": torch_scatter, "mmcv": mmcv}

if not set(NAMED) <= set(PACKAGES):
    sys.exit(f"the packages are {', '.join(PACKAGES)}")
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    subprocess.run(
        [BINARY, "-q", "fetch", "vector-add", *OPEN],
        env=environment("fetched"),
        check=True,
        stdout=2,
    )
    print("| Case | dcuforge | `setup.py` with ninja and ccache | Ratio | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for package in NAMED or ["small", "torch-scatter"]:
        PACKAGES[package]()
