"""Compiles and runs kernels with the `nvcc` on the path. One that fails leaves the rest to run."""

import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import List, NamedTuple, Sequence

from .source import program

FOLDER = Path(__file__).resolve().parent.parent
# Reading the headers takes as long as compiling many kernels.
KERNELS_PER_FILE = 25


class Outcome(NamedTuple):
    number: int
    # "printed", "stopped", "hung" or "crashed".
    ending: str
    # The hash, or what went wrong.
    text: str


def errors_in(log: str) -> List[str]:
    return [line for line in log.splitlines() if "error" in line]


def run(binary: Path, numbers: List[int]) -> List[Outcome]:
    ran = subprocess.run([str(binary), *map(str, numbers)], stdout=subprocess.PIPE, text=True)
    printed = [line.split() for line in ran.stdout.splitlines()]
    outcomes = [Outcome(int(number), "printed", answer) for number, answer in printed]
    if len(outcomes) == len(numbers):
        return outcomes
    failed, *rest = numbers[len(outcomes) :]
    ending = "hung" if ran.returncode == -signal.SIGALRM else "crashed"
    outcomes.append(Outcome(failed, ending, f"status {ran.returncode}"))
    return outcomes + run(binary, [it for it in rest if it != failed])


def build_and_run(numbers: List[int], flags: Sequence[str], runs: int) -> List[Outcome]:
    if not numbers:
        return []
    with TemporaryDirectory() as scratch:
        Path(scratch, "main.cu").write_text(program(numbers))
        command = ["nvcc", "-w", "-std=c++17", "-arch=sm_90", f"-I{FOLDER}", *flags, "main.cu"]
        built = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if built.returncode == 0:
            return run(Path(scratch, "a.out"), numbers * runs)

    errors = errors_in(built.stderr) or [f"status {built.returncode}"]
    if len(numbers) == 1:
        return [Outcome(numbers[0], "stopped", errors[0])]
    named = {int(it): error for error in errors[::-1] for it in re.findall(r"kernel_(\d+)", error)}
    outcomes = [Outcome(it, "stopped", named[it]) for it in numbers if it in named]
    rest = [it for it in numbers if it not in named]
    # Halving finds a kernel that no error names.
    for part in [rest] if outcomes else [rest[::2], rest[1::2]]:
        outcomes += build_and_run(part, flags, runs)
    return outcomes


def outcomes_of(numbers: List[int], flags: Sequence[str], runs: int = 1) -> List[Outcome]:
    starts = range(0, len(numbers), KERNELS_PER_FILE)
    files = [numbers[start : start + KERNELS_PER_FILE] for start in starts]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        parts = pool.map(lambda file: build_and_run(file, flags, runs), files)
        return sorted(outcome for part in parts for outcome in part)
