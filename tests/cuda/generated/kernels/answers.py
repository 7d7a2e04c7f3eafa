"""answers.txt: the card, the compiler and the source's digest, and then a hash for each kernel."""

import hashlib
import re
import sys
from collections import Counter
from typing import List

from .running import FOLDER, outcomes_of
from .source import program

NUMBERS = list(range(500))
PATH = FOLDER / "answers.txt"
SETTINGS = [["-DSECONDS_PER_KERNEL=5", *flags] for flags in ([], ["-G"])]
RUNS = 10


def digest() -> str:
    """Of all that the answers depend on. Comments and layout may change."""
    text = (FOLDER / "harness.h").read_text() + program(NUMBERS)
    return hashlib.sha256(re.sub(r"//.*|\s", "", text).encode()).hexdigest()[:16]


def record(maker: str) -> None:
    found = Counter(it for flags in SETTINGS for it in outcomes_of(NUMBERS, flags, RUNS))
    agreed = [it for it in found if it.ending == "printed" and found[it] == RUNS * len(SETTINGS)]
    if len(agreed) < len(NUMBERS):
        for outcome in sorted(set(found) - set(agreed)):
            print(*outcome, f"({found[outcome]} times)")
        sys.exit("error: these kernels have no single answer, so CUDA does not define them")
    lines = [f"# {maker}, source {digest()}", *(it.text for it in sorted(agreed))]
    PATH.write_text("\n".join(lines) + "\n")


def judge(numbers: List[int], flags: List[str]) -> None:
    heading, *answers = PATH.read_text().splitlines()
    if not heading.endswith(digest()):
        sys.exit("error: the kernels have changed since answers.txt was written: run `record`")
    for number, ending, text in outcomes_of(numbers, flags):
        if ending != "printed":
            print(f"{number} {ending}: {text}")
        elif text != answers[number]:
            print(f"{number} wrong: {text}, not {answers[number]}")
        else:
            print(f"{number} right")
