"""rocBLAS's logic files.

Each lists one product's kernels for one processor, and the sizes at which each is best.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any, Dict, Iterable, List, NamedTuple, Optional

import yaml

FALLBACK = "fallback"
# By the types in a logic file's name, as in vega20_Cijk_Ailk_Bljk_SB.yaml.
FAMILIES = {
    "sgemm": r"SB",
    "dgemm": r"DB",
    "cgemm": r"CB",
    "zgemm": r"ZB",
    "hgemm": r"HB|H[HS]S",
    "bf16": r"B[BS]S",
    "int8": r"I8|4xi8",
    "other": r"",
}
HEADER_BYTES = 1024
# The items of a logic file, which is a list.
SOLUTIONS, TABLE = 5, 7


class LogicFile(NamedTuple):
    path: Path
    processor: str
    family: str


def describe(path: Path) -> Optional[LogicFile]:
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES).decode(errors="replace")
    processor = re.search(r"\b(gfx[0-9a-f]+|fallback)\b", header)
    types = re.search(r"_Cijk_A[a-zA-Z]+_B[a-zA-Z]+_(\w+)", path.name)
    if not processor or not types:
        return None
    family = next(name for name, start in FAMILIES.items() if re.match(start, types[1]))
    return LogicFile(path, processor[1], family)


def find(folder: Path) -> List[LogicFile]:
    files = []
    for path in sorted(folder.rglob("*.yaml")):
        # rocBLAS uses its experimental logic only where a variable asks for it.
        if "experimental" in str(path.relative_to(folder)):
            continue
        file = describe(path)
        if file:
            files.append(file)
    return files


def tuned_source(
    processor: str, relatives: Dict[str, str], files: Iterable[LogicFile]
) -> Optional[str]:
    """The processor itself if it has logic, or else its nearest relative that has."""
    tuned = {file.processor for file in files}
    line = [processor]
    while line[-1] in relatives and relatives[line[-1]] not in line:
        line.append(relatives[line[-1]])
    return next((member for member in line if member in tuned), None)


def keep_solutions(logic: List[Any], kept: List[int]) -> None:
    """The table names a solution by its place in the list."""
    new_place = {old: new for new, old in enumerate(kept)}
    logic[SOLUTIONS] = [
        {**logic[SOLUTIONS][old], "SolutionIndex": new} for old, new in new_place.items()
    ]
    rows = [(size, best) for size, best in logic[TABLE] if best[0] in new_place]
    logic[TABLE] = [[size, [new_place[best[0]], *best[1:]]] for size, best in rows]


def read(path: Path, package: Path, most_kernels: Optional[int]) -> List[Any]:
    """`package` is Tensile's.

    With `most_kernels`, those are kept that are the best at the most sizes.
    """
    with path.open("rb") as file:
        logic: List[Any] = yaml.load(file, yaml.CSafeLoader)
    if not isinstance(logic, list) or len(logic) <= TABLE:
        raise ValueError(f"{path.name} is not a list of kernels and sizes")

    # Debian's Tensile lacks the hand-written kernels that have no source.
    # Most of them can be generated instead.
    has_replacements = any(package.glob("ReplacementKernels*/*.txt"))
    lacking = set()
    for place, solution in enumerate(logic[SOLUTIONS]):
        if solution.get("ReplacementKernel") and not has_replacements:
            solution["ReplacementKernel"] = False
        custom = solution.get("CustomKernelName")
        if custom and not (package / f"CustomKernels/{custom}.s").is_file():
            lacking.add(place)

    wins = Counter(best[0] for _, best in logic[TABLE] if best[0] not in lacking)
    kept = sorted(place for place, _ in wins.most_common(most_kernels))
    keep_solutions(logic, kept)
    return logic
