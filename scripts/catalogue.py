"""catalogue.py DCUFORGE [NAME...] [-- FLAGS...]: build and test shipped recipes.

It writes their rows in docs/reference/catalogue.md.
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any, List

CHECKOUT = Path(__file__).resolve().parent.parent
PAGE = CHECKOUT / "docs/reference/catalogue.md"
# For the census of their instructions.
LIBRARIES = CHECKOUT / "target/catalogue"
RULE = "| --- | --- | --- | --- |\n"
# Each with its flags.
OPEN_TOOLCHAINS = {"open": [], "open-hip6.2": ["--env-script", "/opt/dtk/cuda/env.sh"]}
ON_EVERY_TOOLCHAIN = ["torch-cluster", "torch-scatter", "torch-sparse", "torch-spline-conv"]
# Often asked for, and built only to show why they fail.
NEEDING_A_PORT = ["grouped-gemm==0.3.0"]


def dcuforge(*args: str) -> Any:
    answer = subprocess.run([sys.argv[1], "-q", *args, "--json"], stdout=subprocess.PIPE).stdout
    if not answer:
        sys.exit(2)
    return json.loads(answer)


def reason(build: Any) -> str:
    ports = [
        it["message"].partition(" needs a port")[0]
        for it in build["warnings"]
        if it["kind"] == "needs-port"
    ]
    if ports:
        return "needs a port: " + "; ".join(ports)
    first_line = build["error"]["message"].splitlines()[0]
    return f"failed: {first_line}"


def emulated(wheel: str, flags: List[str]) -> str:
    """Each part of a recipe's tests ends with its count, which -v shows."""
    engine = []
    if "--engine" in flags:
        at = flags.index("--engine")
        engine = flags[at : at + 2]
    ran = subprocess.run(
        [sys.argv[1], "-v", "test", wheel, "--emulate", "--json", *engine],
        capture_output=True,
        text=True,
    )
    cases = sum(map(int, re.findall(r"(?m)^(\d+) passed", ran.stderr)))
    check = json.loads(ran.stdout)["checks"][-1]
    return f"{check['result']}: {cases} cases, {check['detail'].partition(';')[0]}"


def keep_libraries(wheel: str) -> None:
    with zipfile.ZipFile(wheel) as archive:
        libraries = [name for name in archive.namelist() if name.endswith(".so")]
        archive.extractall(LIBRARIES / Path(wheel).stem, libraries)


def row(what: str, toolchain: str, flags: List[str]) -> str:
    with tempfile.TemporaryDirectory() as out:
        options = ["--arch", "gfx906", "--toolchain", toolchain, "--out", out]
        build = dcuforge("build", what, *options, *flags)["builds"][0]
        if build["error"]:
            fixes = ""
            result = reason(build)
        else:
            wheel = build["artifacts"][0]["path"]
            fixes = ", ".join(build["fixes"]) or "none"
            result = emulated(wheel, flags)
            keep_libraries(wheel)
    version = build["version"].partition("+")[0]
    return f"| {build['recipe']} {version} | {toolchain} | {fixes} | {result} |\n"


def write_row(new: str) -> None:
    """It replaces the row of the same recipe and toolchain. Those that need a port come last."""
    head, _, table = PAGE.read_text().partition(RULE)
    rows = {}
    for line in [*table.splitlines(keepends=True), new]:
        recipe = line.split()[1]
        toolchain = line.split("|")[2]
        rows[recipe, toolchain] = line
    in_order = sorted(rows.values(), key=lambda line: ("needs a port" in line, line))
    PAGE.write_text(head + RULE + "".join(in_order))


def wheel_recipes() -> List[str]:
    return sorted(
        it.stem
        for it in CHECKOUT.glob("recipes/*.toml")
        if 'artifact = "archive"' not in it.read_text()
    )


def main(args: List[str]) -> None:
    split = [*args, "--"].index("--")
    names = args[:split] or [*wheel_recipes(), *NEEDING_A_PORT]
    flags = args[split + 1 :]
    failed = []
    for name in names:
        toolchains = list(OPEN_TOOLCHAINS) if name in ON_EVERY_TOOLCHAIN else ["open"]
        for toolchain in toolchains:
            new = row(name, toolchain, [*OPEN_TOOLCHAINS[toolchain], *flags])
            if "| pass: " not in new and name not in NEEDING_A_PORT:
                failed.append(name)
            write_row(new)
    if failed:
        sys.exit(f"failed: {' '.join(failed)}")


main(sys.argv[2:])
