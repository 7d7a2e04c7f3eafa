"""catalogue.py DCUFORGE [NAME...] [-- FLAGS...]: build and test shipped recipes, for docs/reference/catalogue.md."""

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
    return json.loads(answer) if answer else sys.exit(2)


def reason(build: Any) -> str:
    ports = [
        it["message"].partition(" needs a port")[0]
        for it in build["warnings"]
        if it["kind"] == "needs-port"
    ]
    return (
        "needs a port: " + "; ".join(ports)
        if ports
        else "failed: " + build["error"]["message"].splitlines()[0]
    )


def emulated(wheel: str, flags: List[str]) -> str:
    """Each part of a recipe's tests ends with its count, which -v shows."""
    engine = flags[flags.index("--engine") :][:2] if "--engine" in flags else []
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
        archive.extractall(
            LIBRARIES / Path(wheel).stem,
            [name for name in archive.namelist() if name.endswith(".so")],
        )


def row(what: str, toolchain: str, flags: List[str]) -> str:
    with tempfile.TemporaryDirectory() as out:
        build = dcuforge(
            "build", what, "--arch", "gfx906", "--toolchain", toolchain, "--out", out, *flags
        )["builds"][0]
        fixes, result = "", build["error"] and reason(build)
        if not result:
            wheel = build["artifacts"][0]["path"]
            fixes, result = ", ".join(build["fixes"]) or "none", emulated(wheel, flags)
            keep_libraries(wheel)
    return f"| {build['recipe']} {build['version'].partition('+')[0]} | {toolchain} | {fixes} | {result} |\n"


def wheel_recipes() -> List[str]:
    return sorted(
        it.stem
        for it in CHECKOUT.glob("recipes/*.toml")
        if 'artifact = "archive"' not in it.read_text()
    )


def main(args: List[str]) -> None:
    split = [*args, "--"].index("--")
    names = args[:split] or [*wheel_recipes(), *NEEDING_A_PORT]
    failed = []
    for name in names:
        for toolchain in OPEN_TOOLCHAINS if name in ON_EVERY_TOOLCHAIN else ["open"]:
            new = row(name, toolchain, [*OPEN_TOOLCHAINS[toolchain], *args[split + 1 :]])
            failed += [name] if "| pass: " not in new and name not in NEEDING_A_PORT else []
            head, _, table = PAGE.read_text().partition(RULE)
            rows = {(it.split()[1], it.split("|")[2]): it for it in [*table.splitlines(True), new]}
            PAGE.write_text(
                head
                + RULE
                + "".join(sorted(rows.values(), key=lambda it: ("needs a port" in it, it)))
            )
    sys.exit(f"failed: {' '.join(failed)}" if failed else 0)


main(sys.argv[2:])
