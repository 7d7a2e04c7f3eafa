"""catalogue.py DCUFORGE [NAME...] [-- FLAGS...]: build shipped recipes, and write their rows in docs/catalogue.md."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, List

CHECKOUT = Path(__file__).resolve().parent.parent
PAGE = CHECKOUT / "docs/catalogue.md"
RULE = "| --- | --- | --- | --- | --- |\n"
ON_BOTH_TOOLCHAINS = ["torch-cluster", "torch-scatter", "torch-sparse", "torch-spline-conv"]
# Often asked for, and built only to show why they fail.
NEEDING_A_PORT = ["grouped-gemm==0.3.0", "gsplat==1.5.3"]


def dcuforge(*args: str) -> Any:
    answer = subprocess.run([sys.argv[1], "-q", *args, "--json"], stdout=subprocess.PIPE).stdout
    return json.loads(answer) if answer else sys.exit(2)


def reason(build: Any) -> str:
    ports = [it["message"].partition(" needs a port")[0] for it in build["warnings"] if it["kind"] == "needs-port"]
    return "needs a port: " + "; ".join(ports) if ports else "failed: " + build["error"]["message"].splitlines()[0]


def row(what: str, toolchain: str, flags: List[str]) -> str:
    with tempfile.TemporaryDirectory() as out:
        build = dcuforge("build", what, "--arch", "gfx906", "--toolchain", toolchain, "--out", out, *flags)["builds"][0]
        fixes, kernels, result = "", "", build["error"] and reason(build)
        if not result:
            wheel = build["artifacts"][0]["path"]
            objects = [it for library in dcuforge("inspect", wheel)["libraries"] for it in library["code_objects"]]
            kernels = str(sum(len(it["kernels"]) for it in objects))
            fixes = ", ".join(build["fixes"]) or "none"
            result = "built and loaded; not run on a card"
    return (
        f"| {build['recipe']} {build['version'].partition('+')[0]} | {toolchain} | {fixes} | {kernels} | {result} |\n"
    )


def wheel_recipes() -> List[str]:
    return sorted(it.stem for it in CHECKOUT.glob("recipes/*.toml") if 'artifact = "archive"' not in it.read_text())


def main(args: List[str]) -> None:
    split = [*args, "--"].index("--")
    names = args[:split] or [*wheel_recipes(), *NEEDING_A_PORT]
    failed = []
    for name in names:
        for toolchain in ["open", "open-torch2.6"] if name in ON_BOTH_TOOLCHAINS else ["open"]:
            new = row(name, toolchain, args[split + 1 :])
            failed += [name] if "built and loaded" not in new and name not in NEEDING_A_PORT else []
            head, _, table = PAGE.read_text().partition(RULE)
            rows = {(it.split()[1], it.split("|")[2]): it for it in [*table.splitlines(True), new]}
            PAGE.write_text(head + RULE + "".join(sorted(rows.values(), key=lambda it: ("needs a port" in it, it))))
    sys.exit(f"failed: {' '.join(failed)}" if failed else 0)


main(sys.argv[2:])
