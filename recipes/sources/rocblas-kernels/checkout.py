"""Finds rocBLAS and its Tensile in the source, and checks that they suit the toolchain."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import List, NamedTuple, NoReturn, Optional

LOGIC = "library/src/blas3/Tensile/Logic/asm_full"
# The second of each is the place in ROCm's one repository of all its libraries.
ROCBLAS_PLACES = [".", "projects/rocblas"]
DEBIANS = "debian-tensile"
TENSILE_PLACES = ["tensile", "shared/tensile", "Tensile", DEBIANS]
# An older librocblas reads no index but TensileLibrary.dat,
# and so cannot be kept from another card's kernels.
OLDEST_RELEASE = [2, 45]


class Checkout(NamedTuple):
    release: str
    logic: Path
    # The folder that holds the Python package.
    tensile: Path


def stop(message: str) -> NoReturn:
    sys.exit(f"error: {message}")


def refuse(message: str) -> NoReturn:
    """For a fault in what the user gave. A rule knows these words."""
    stop(f"no kernels can be built: {message}")


def first_match(pattern: str, path: Path) -> Optional[str]:
    if not path.is_file():
        return None
    found = re.search(pattern, path.read_text(encoding="utf-8", errors="replace"))
    return found[1] if found else None


def series(release: str) -> List[int]:
    """Releases that differ only in their last number share one Tensile."""
    return [int(number) for number in release.split(".")[:2]]


def find_tensile(rocblas: Path, release: str) -> Path:
    wanted = first_match(
        r"(?:TENSILE_VERSION|find_package\(\s*Tensile)\s+(\d[\d.]*)", rocblas / "CMakeLists.txt"
    )
    # Only the first counts: the user's own must not give way to Debian's.
    places = [Path(name) for name in TENSILE_PLACES]
    place = next(it for it in places if (it / "Tensile/__init__.py").is_file())
    version = first_match(r'__version__\s*=\s*"([\d.]+)"', place / "Tensile/__init__.py")
    is_debians = place.name == DEBIANS
    found = f"Debian's Tensile {version}" if is_debians else f"the Tensile {version} in {place}/"
    if wanted and version and series(version) == series(wanted):
        print(f"dcuforge-stage: rocBLAS {release}, with {found}", flush=True)
        return place.absolute()
    commit = first_match(r"(\w+)", rocblas / "tensile_tag.txt")
    at_commit = f", at the commit {commit}" if commit else ""
    refuse(
        f"rocBLAS {release} needs Tensile {wanted}, not {found}. "
        f"Clone Tensile into its folder `tensile`{at_commit}."
    )


def find() -> Checkout:
    for place in map(Path, ROCBLAS_PLACES):
        release = first_match(r'VERSION_STRING\s+"(\d+\.\d+[\d.]*)"', place / "CMakeLists.txt")
        if release and (place / LOGIC).is_dir():
            if series(release) < OLDEST_RELEASE:
                refuse(
                    f"rocBLAS {release} is too old. "
                    "Use a toolchain and a source of ROCm 5.3 or later."
                )
            must_suit_toolchain(release)
            return Checkout(release, (place / LOGIC).absolute(), find_tensile(place, release))
    refuse(f"the source has no {LOGIC}. Give --source the top folder of a checkout of rocBLAS.")


def toolchains_release() -> str:
    question = "#include <rocblas/internal/rocblas-version.h>\n"
    question += "release ROCBLAS_VERSION_MAJOR ROCBLAS_VERSION_MINOR ROCBLAS_VERSION_PATCH\n"
    include = f"-I{os.environ['ROCM_PATH']}/include"
    command = [os.environ["DCUFORGE_CLANG"], "-E", "-P", "-x", "c", include, "-"]
    answer = subprocess.run(command, input=question, capture_output=True, text=True).stdout
    found = re.search(r"release (\d+) (\d+) (\d+)", answer)
    if not found:
        stop(
            "the toolchain has no rocblas-version.h, so its release is unknown. "
            "Add rocBLAS's development package."
        )
    return ".".join(found.groups())


def must_suit_toolchain(release: str) -> None:
    """The index's format and the kernels' arguments change between releases."""
    installed = toolchains_release()
    if series(installed) != series(release):
        stop(
            f"the toolchain has rocBLAS {installed}, "
            f"which cannot use the kernels of rocBLAS {release}"
        )
