"""bench_plan.py DCUFORGE: print how much longer 1,000 cells take to plan than 100.

It tries three shapes of matrix.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CARDS = ["gfx906", "gfx908", "gfx90a", "gfx928", "gfx1030"]
RUNS = 5
MOST = 15


def write_matrix(folder: Path, recipes: int, toolchains: int, cards: int) -> None:
    """Recipes need each other in chains of five.

    Each has an exclusion, which leaves out one further card.
    """
    (folder / "recipes").mkdir()
    lines = ["format = 1"]
    for number in range(recipes):
        needs = [f"r{number - 1}"] if number % 5 else []
        text = f"format = 1\nname = 'r{number}'\nneeds = {needs}\nsource.index = 'r{number}==1'\n"
        (folder / f"recipes/r{number}.toml").write_text(text)
        lines.append(f"[[exclude]]\nrecipe = 'r{number}'\ncard = 'gfx900'")
    lines += [f"[toolchain.t{number}]\nimage = 'dtk:{number}'" for number in range(toolchains)]
    axes = {
        "recipes": [f"r{number}" for number in range(recipes)],
        "toolchains": [f"t{number}" for number in range(toolchains)],
        "cards": [*CARDS[:cards], "gfx900"],
    }
    lines.append("[matrix]")
    lines += [f"{axis} = {names}" for axis, names in axes.items()]
    (folder / "matrix.toml").write_text("\n".join(lines))


def seconds(recipes: int, toolchains: int, cards: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(Path(folder), recipes, toolchains, cards)
        command = [sys.argv[1], "build", "matrix.toml", "--dry-run", "--slurm", "--json"]
        env = {**os.environ, "DCUFORGE_CONFIG_DIR": folder}
        times = []
        for _ in range(RUNS):
            started = time.perf_counter()
            answer = subprocess.check_output(command, cwd=folder, env=env)
            times.append(time.perf_counter() - started)
        assert len(json.loads(answer)["plan"]) == recipes * toolchains * cards
        return statistics.median(times)


def main() -> None:
    shapes = [((100, 1, 1), (1000, 1, 1)), ((10, 2, 5), (100, 2, 5)), ((10, 2, 5), (10, 20, 5))]
    ratios = []
    for few, many in shapes:
        short, long = seconds(*few), seconds(*many)
        ratios.append(long / short)
        times = f"{few} {short * 1000:.0f} ms, {many} {long * 1000:.0f} ms"
        print(f"recipes, toolchains, cards {times}: {ratios[-1]:.1f}×")
    if max(ratios) > MOST:
        sys.exit(f"over {MOST}×")


main()
