"""bench_instructions.py DCUFORGE OTHER NAME...: compare what the kernels of recipes execute."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from typing import List

LAUNCH = re.compile(r"emulated card: (\S+) ran (\d+) instructions")
# pytest would keep the emulator's lines to itself.
LISTING = ["--env", "DCUFORGE_EMULATOR_LIST_LAUNCHES=true", "--env", "PYTEST_ADDOPTS=-s"]
ALLOWED = 1.05


def instructions(dcuforge: str, name: str) -> "Counter[str]":
    with tempfile.TemporaryDirectory() as out:
        options = ["--arch", "gfx906", "--toolchain", "open", "--out", out, "--json"]
        built = subprocess.check_output([dcuforge, "-q", "build", name, *options])
        wheel = json.loads(built)["builds"][0]["artifacts"][0]["path"]
        test = [dcuforge, "-v", "test", wheel, "--emulate", *LISTING]
        log = subprocess.run(test, capture_output=True, text=True, check=True).stderr
    counts: Counter[str] = Counter()
    for kernel, count in LAUNCH.findall(log):
        counts[kernel] += int(count)
    return counts


def compare(name: str, own: "Counter[str]", other: "Counter[str]") -> None:
    ratios = {kernel: own[kernel] / other[kernel] for kernel in own if kernel in other}
    total = sum(own.values()) / sum(other.values())
    print(
        f"{name}: {total:.3f} in all; of {len(own)} kernels, {len(ratios)} are in both, "
        f"from {min(ratios.values()):.3f} to {max(ratios.values()):.3f}",
        flush=True,
    )
    for kernel in sorted(kernel for kernel in ratios if ratios[kernel] > ALLOWED):
        print(f"  {ratios[kernel]:.3f} {kernel}")


def main(own: str, other: str, names: List[str]) -> None:
    for name in names:
        compare(name, instructions(own, name), instructions(other, name))


main(sys.argv[1], sys.argv[2], sys.argv[3:])
