"""Tells source that was written for CUDA alone from source that was written or ported for HIP."""

import os
import re
from typing import Iterator, List, NamedTuple, Optional, Set

from .text import Chain, chains_of, masked
from .unit import File, Unit, includes_of, read

HIP_MACRO = re.compile(
    r"\b\w*(?:ROCM|AMDGCN|(?<![A-Z])(?:HIP|HIPCC|HCC|DCU|DTK)(?![A-Z]))\w*|\b__gfx\w+"
)
CROSSES_LANES = (
    r"\b__(?:shfl|ballot|activemask|syncwarp|lane_id|match_a"
    r"|reduce_\w+_sync|(?:any|all)(?:_sync)?\s*\()"
)
NAMES_WIDTH = (
    r"(?i:warp_?(?:size|width|threads|sz|bits|shift)|per_?warp"
    r"|wave(?:front)?_?size|full_?(?:warp_?)?mask)"
)
ABOUT_LANES = re.compile(
    rf"{CROSSES_LANES}|{NAMES_WIDTH}|(?i:\b\w*(?:warp|wave|lanes)\w*[\s=({{]+64)"
)
USES_LANES = re.compile(
    rf"{CROSSES_LANES}|(?i:warp_?size)"
    r"|\b(?:tiled_partition|coalesced_threads|Warp(?:Reduce|Scan))\b"
)
CONSTANT = re.compile(r"(\w+)[ \t=({]+(32|64)u?\b")
# None of these can be meant for a warp of 32 lanes.
WRITTEN_FOR_64 = re.compile(
    r"(?i:\b\w*(?:warp|wave(?:front)?)_?size_*[ \t=({]+64u?\b)"
    r"|(?i:#\s*define\s+(?:warp|wave)\s+\(?64\b)"
    r"|\b\w*WAVEFRONT_SIZE\w*|\b__builtin_amdgcn_\w+|\b__lane_id\b|__(?:popc|ffs)ll\s*\(\s*__ballot"
    r"|__shfl(?:_down|_xor|_up)?\s*\([^;()]*,\s*64\s*\)"
    r"|__shfl_(?:down|xor)\s*\([^;(),]*,\s*32\s*[,)]"
    r"|=\s*32\s*;[^;]*;[^)]*(?:>>=\s*1|/=\s*2)\s*\)[^;]*__shfl_(?:down|xor)\s*\("
)
FLAG_FOR_64 = re.compile(r"(?i)(?:-D)?\w*(?:warp|wave)\w*=64")
HEADER_GUARD = re.compile(r"!defined[ (]*(\w+)\)?")
KERNEL_SUFFIXES = (".cu", ".cuh", ".h", ".hpp")


class Lanes(NamedTuple):
    width: int
    reason: str


def hip_chains(text: str) -> Iterator[Chain]:
    return (chain for chain in chains_of(text) if HIP_MACRO.search(chain.conditions))


def knows_hip(file: File) -> bool:
    return any(hip_chains(file.original))


def is_guard(chain: Chain, text: str) -> bool:
    name = HEADER_GUARD.fullmatch(chain.conditions)
    return bool(
        name and re.compile(rf"\s*#\s*define\s+{name[1]}\b").match(text, chain.branches[0].start)
    )


def always_included(file: File) -> List[str]:
    conditional = [
        chain for chain in chains_of(file.original) if not is_guard(chain, file.original)
    ]
    includes = includes_of(file.original)
    return [
        it.name
        for it in includes
        if not any(chain.start < it.start < chain.end for chain in conditional)
    ]


def is_written_for_hip(unit: Unit) -> bool:
    """Whether it reads one of HIP's headers under no condition, which nvcc could not compile."""
    pending, seen = [unit.source], {unit.source}
    while pending:
        for name in always_included(pending.pop()):
            if name.startswith(("hip/", "hipcub/", "rocprim/", "ATen/hip/", "c10/hip/")):
                return True
            headers = [
                it
                for it in unit.files
                if ("/" + it.original_name).endswith("/" + name.lstrip("./"))
            ]
            pending += [header for header in headers if header not in seen]
            seen.update(headers)
    return False


def is_cuda(unit: Unit) -> bool:
    if unit.is_hip and unit.asked_lanes == 32:
        return True
    suffix = os.path.splitext(unit.source.original_name)[1].lower()
    names_cuda = suffix == ".cu" or unit.had(
        r"\bcuda(?:[A-Z_/.]|::)|\b_*nv_bfloat16|\bC10_WARP_SIZE\b"
    )
    return suffix != ".hip" and names_cuda and not is_written_for_hip(unit)


def port_in(text: str) -> Optional[int]:
    """The offset of a sign that its author has dealt with 64 lanes."""
    for chain in hip_chains(text):
        constants = set(CONSTANT.findall(text, chain.start, chain.end))
        has_both_widths = any(
            (name, "32") in constants for name, value in constants if value == "64"
        )
        if has_both_widths or ABOUT_LANES.search(text, chain.start, chain.end):
            return chain.start
    sign = WRITTEN_FOR_64.search(text)
    return sign.start() if sign else None


def has_only_ported_kernels(project: str) -> bool:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(project) for name in names)
    kernels = (
        path for path in paths if path.lower().endswith(KERNEL_SUFFIXES) and os.path.isfile(path)
    )
    texts = {
        os.path.basename(path): masked(read(path), keeps_literals=True) for path in sorted(kernels)
    }
    ported: Set[str] = {name for name, text in texts.items() if port_in(text) is not None}
    included = {
        name: {os.path.basename(it.name) for it in includes_of(text)}
        for name, text in texts.items()
    }
    while True:
        more = {name for name in texts.keys() - ported if included[name] & ported}
        if not more:
            break
        ported |= more
    unported = (
        text for name, text in texts.items() if name.lower().endswith(".cu") and name not in ported
    )
    return bool(ported) and not any(map(USES_LANES.search, unported))


def uses_lanes(unit: Unit) -> bool:
    return any(USES_LANES.search(file.original) for file in unit.files)


def lanes_of(unit: Unit) -> Lanes:
    if unit.asked_lanes:
        return Lanes(unit.asked_lanes, "--lanes says so")
    for file in unit.files:
        sign = port_in(file.original)
        if sign is not None:
            line = file.original.replace("\f", "\n").count("\n", 0, sign) + 1
            return Lanes(64, f"the source was ported to HIP ({file.original_name}:{line})")
    for flag in filter(FLAG_FOR_64.fullmatch, unit.flags):
        return Lanes(64, f"the build passes {flag}")
    # Such a file may work out the launch of a kernel in another.
    reads_width = not unit.is_hip and unit.had(r"(?i)warp_?size|DeviceProperties")
    if reads_width and has_only_ported_kernels(unit.project):
        return Lanes(64, "the project's kernels were ported to HIP")
    return Lanes(32, "the source was written for CUDA")
