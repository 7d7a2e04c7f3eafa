"""Leads the source's own includes and names to the layer's. The toolchain's headers keep theirs."""

import os
import re
from typing import Iterator, List, Tuple

from . import dialect, runtime, stops
from .text import DIRECTIVE, Edit, closing
from .unit import File, Unit

# Regular expressions, each with its replacement.
Table = List[Tuple[str, str]]

HEADERS: Table = [
    (r"mma\.h", "dcuforge/cuda/wmma.h"),
    (
        r"cuda/(std/\w+|atomic|barrier|pipeline|functional|cmath|bit|utility|type_traits)",
        "dcuforge/cuda/std.h",
    ),
    (
        r"cuda_(pipeline|pipeline_primitives|awbarrier)\.h|cuda/(semaphore|latch)",
        "dcuforge/cuda/std.h",
    ),
]
# On CUDA a source may use these without their header, since torch's or CUB's has included it.
BROUGHT_BY_OTHERS: Table = [
    (r"\bdcuforge__nv_bfloat16", "dcuforge/cuda/bfloat16.h"),
    (
        r"(?<![\w:])(::)?cuda::(std::|m(ax|in)imum\b|atomic|thread_scope|aligned_size_t|ceil_div)",
        "dcuforge/cuda/std.h",
    ),
]
BFLOAT16_HEADERS: Table = [(r"cuda_bf16\.h(pp)?|hip/hip_bf16\.h", "dcuforge/cuda/bfloat16.h")]
GROUP_HEADERS: Table = [
    (r"cooperative_groups(/\w+)?\.h|hip/hip_cooperative_groups\.h", "dcuforge/cuda/groups.h")
]
CUB_HEADERS: Table = [(r"cub/[\w/]+\.cuh", "hipcub/hipcub.hpp")]

BFLOAT16_NAMES: Table = [
    (r"\b(?:__nv|nv|__hip)(_bfloat162?(?:_raw)?)\b", r"dcuforge__nv\1"),
    (r"\b(?:__\w*bfloat16\w*|make_bfloat162)\b", r"dcuforge\g<0>"),
]
# nvcc takes `alignas` among the specifiers, and clang only before them.
SPECIFIERS = r"\b(?:(?:static|extern|const|volatile|__shared__|__device__|__constant__)[ \t]+)+"
SYNTAX: Table = [(rf"({SPECIFIERS})(alignas[ \t]*\((?:[^()\n]|\([^()\n]*\))*\))", r"\2 \1")]
# Under `#if __clang__`, a source reads PTX's registers with clang's own functions
# for NVIDIA's cards.
READS_REGISTER = (
    '[] { unsigned value; asm volatile("mov.u32 %0, REGISTER;" : "=r"(value)); '
    "return int(value); }()"
)
CLANGS_REGISTERS: Table = [
    (rf"\b__nvvm_read_ptx_sreg_{name}\s*\(\s*\)", READS_REGISTER.replace("REGISTER", register))
    for name, register in [
        ("warpsize", "WARP_SZ"),
        (r"(\w+)_([xyz])", r"%%\1.\2"),
        (r"(lane\w+|warpid)", r"%%\1"),
    ]
]
NOT_TESTED = r"(?<!define )(?<!undef )(?<!ifdef )(?<!ifndef )(?<!defined )(?<!defined\()"
WARP_NAMES: Table = [
    # What comes before `##` is the start of a name.
    (r"\b__(?:shfl\w*|(?:ballot|any|all|uni)(?:_sync)?|activemask|syncwarp)\b", r"dcuforge\g<0>"),
    (r"\b__(?:match|reduce)_(?:\w+_sync\b|\w*(?=\s*##))", r"dcuforge\g<0>"),
    (
        NOT_TESTED + r"\b(?:C10_WARP_SIZE\b|CUB_PTX_WARP_THREADS\b|CUB_WARP_THREADS\s*\([^()]*\))",
        "32",
    ),
    (NOT_TESTED + r"\bCUB_PTX_LOG_WARP_THREADS\b", "5"),
    (r"(?:(?:::)?\bat\s*::\s*)?\bcuda\s*::\s*warp_size\s*\(\s*\)", "32"),
    (r"\bcooperative_groups\b", "dcuforge_groups"),
    (r"(?:::)?\b((?:cuda|hip)GetDeviceProperties)\s*\(", r"::dcuforge::layer::get_properties(\1, "),
]
ATTRIBUTE_NAMES: Table = [
    (r"(?:::)?\b((?:cuda|hip)DeviceGetAttribute)\s*\(", r"::dcuforge::layer::get_attribute(\1, ")
]
OF_CUB = (
    r"Warp(?:Reduce|Scan|Exchange|Load|Store|MergeSort|Mask)(?=\s*<)|Shuffle(?:Up|Down)(?=\s*<)"
)
OF_CUB += r"|(?:LaneId|WarpId|LaneMask[LG][te]|WARP_(?:ANY|ALL|BALLOT|SYNC))(?=\s*\()"
CUB_NAMES: Table = [
    (rf"(?<![\w:])(?:::)?(?:hip)?cub\s*::\s*({OF_CUB})", r"::hipcub::dcuforge_\1"),
    (r"(?<![\w:])(?:::)?cub(?=\s*::)", "::hipcub"),
    (r"(\busing\s+namespace\s+|\bnamespace\s+\w+\s*=\s*)(?:::)?cub(?=\s*;)", r"\1hipcub"),
]
OF_ATEN = [
    "WARP_SHFL",
    "WARP_SHFL_UP",
    "WARP_SHFL_DOWN",
    "WARP_SHFL_XOR",
    "WARP_BALLOT",
    "WARP_SYNC",
    "ACTIVE_MASK",
]
ATENS_REDUCTIONS: Table = [
    (r"(?:(?:::)?\bat\s*::\s*)?(?:\bnative\s*::\s*)?\bcuda_utils\b", "::dcuforge::cuda_utils")
]
ATENS_PROPERTIES = re.compile(
    r"(?:(?:::)?\bat\s*::\s*)?\bcuda\s*::\s*get(?:Current)?DeviceProperties\s*\("
)
WARP_SIZE = re.compile(r"(?:\.|->|\w\s*::)\s*warpSize\b|\b(warpSize)\b")
CLASS = re.compile(r"\b(?:struct|class)\b[^;(){}]*\{")
DECLARES_WARP_SIZE = re.compile(
    r"(?:\b(?:int|unsigned|long|short|auto|\w+_t)\s|,)\s*warpSize\s*[;,={\[]"
)
CUTLASS = re.compile(r"(cutlass|cute)/")


def defines(unit: Unit, name: str) -> bool:
    return unit.has(
        rf"#\s*define\s+{name}\b|\w\s+{name}\s*\([^()]*\)[\s\w]*\{{|\b(struct|class)\s+{name}\b"
    )


def rename(file: File, table: Table) -> None:
    matches = (
        (match, replacement)
        for pattern, replacement in table
        for match in re.finditer(pattern, file.code)
    )
    # Where two begin at one place, the table's first wins.
    first = {
        match.start(): (*match.span(), match.expand(new)) for match, new in reversed(list(matches))
    }
    file.edit(first.values())


def redirect(file: File, table: Table) -> None:
    includes = file.foreign_includes()
    file.edit(
        (it.start, it.end, f" <{new}>")
        for it in includes
        for old, new in table
        if re.fullmatch(old, it.name)
    )


def classes_with_own_warp_size(code: str) -> Iterator[range]:
    for start in (match.end() for match in CLASS.finditer(code)):
        body = range(start, closing(code, start - 1))
        members, count = code[body.start : body.stop], 1
        while count and "warpSize" in members:
            members, count = re.subn(r"\{[^{}]*\}|\([^()]*\)", ";", members)
        if DECLARES_WARP_SIZE.search(members):
            yield body


def warp_sizes(file: File) -> List[Edit]:
    """A member of that name is something else: the runtime's, which host.h sets,
    or the project's own.
    """
    uses = [match.span(1) for match in WARP_SIZE.finditer(file.code) if match[1]]
    classes = list(classes_with_own_warp_size(file.code)) if uses else []
    return [
        (start, end, "dcuforge_warpSize")
        for start, end in uses
        if not any(start in body for body in classes)
    ]


def atens_properties(file: File) -> Iterator[Edit]:
    for call in ATENS_PROPERTIES.finditer(file.code):
        end = closing(file.code, call.end() - 1) + 1
        yield from [
            (call.start(), call.start(), "::dcuforge::layer::with_32_lanes("),
            (end, end, ")"),
        ]


def tables_for_warps(unit: Unit) -> Tuple[Table, Table]:
    """The headers and the names. A project that has its own of a library's keeps that."""
    headers, names = list(GROUP_HEADERS), list(WARP_NAMES)
    if unit.has("WarpSize"):
        names += ATTRIBUTE_NAMES
    if not unit.is_hip:
        return headers, names
    if not any(name.startswith("cub/") for file in unit.files for name in file.own_includes):
        headers, names = headers + CUB_HEADERS, names + CUB_NAMES
        if unit.has(r"\bnamespace\s+(\w+\s*=\s*)?(::)?(hip)?cub\s*;"):
            used = {
                name for file in unit.files for name in re.findall(rf"\b(?:{OF_CUB})", file.code)
            }
            bare = "|".join(name for name in sorted(used) if not defines(unit, name))
            names.append((rf"\b(?=(?:{bare})\b)(?:{OF_CUB})", r"dcuforge_\g<0>"))
    if unit.had(r"#\s*include\s*.(ATen|THC)/"):
        used = {name for name in OF_ATEN if unit.has(rf"\b{name}\b") and not defines(unit, name)}
        names += [(rf"(?<![\w:]){name}\b", f"dcuforge_{name}") for name in sorted(used)]
    if unit.had(r"ATen/native/cuda/block_reduce\.cuh") and not unit.has(
        r"\bnamespace\s+cuda_utils\s*\{"
    ):
        names += ATENS_REDUCTIONS
    return headers, names


def refuse_cutlass(unit: Unit, file: File) -> None:
    """A toolchain may have a port of it, and a source that knows HIP may choose one."""
    if dialect.knows_hip(file) or re.search(r"/(cutlass|cute)/", file.original_name):
        return
    message = stops.always("CUTLASS is written for NVIDIA's tensor cores")
    includes = (match for match in DIRECTIVE.finditer(file.code) if match[1] == "include")
    named = ((match, file.text[slice(*match.span(2))].strip(' \t<>"')) for match in includes)
    is_in_toolchain = {
        it: os.path.isdir(os.path.join(unit.root, "include", it)) for it in ("cutlass", "cute")
    }
    file.edit(
        (*it.span(), message)
        for it, name in named
        if CUTLASS.match(name) and not is_in_toolchain[name.split("/")[0]]
    )


def translate_runtime(unit: Unit) -> None:
    names = runtime.names(unit)
    for file in unit.files:
        redirect(file, runtime.HEADERS)
        rename(file, names)


def translate(unit: Unit, lanes: int) -> None:
    if unit.is_hip and unit.source.name == unit.source.original_name:
        translate_runtime(unit)
    headers, names = list(HEADERS), SYNTAX + CLANGS_REGISTERS if unit.is_hip else []
    if not unit.had(r"hip_bf"):
        headers, names = headers + BFLOAT16_HEADERS, names + BFLOAT16_NAMES
    if lanes == 32:
        of_warps = tables_for_warps(unit)
        headers, names = headers + of_warps[0], names + of_warps[1]
    for file in unit.files:
        redirect(file, headers)
        rename(file, names)
        refuse_cutlass(unit, file)
        if lanes == 32:
            file.edit([*atens_properties(file), *(warp_sizes(file) if unit.is_hip else [])])
        product = re.search(r"\bmma_sync\s*\(", file.code)
        if product and unit.had(r"<mma\.h>"):
            unit.matrices.append(file.place(file.line_at(product.start())))
    for pattern, header in BROUGHT_BY_OTHERS:
        if unit.has(pattern) and not any(header in file.text for file in unit.files):
            unit.more_flags.append("-include" + header)
    # Such a source may count on the integers in HIP 5's pair of halves.
    chains = (
        (file.original, chain) for file in unit.files for chain in dialect.hip_chains(file.original)
    )
    if any(
        re.search(r"half2(_raw)?\b", text[it.start : it.end]) for text, it in chains
    ) or unit.had("hip/hip_fp16"):
        unit.more_flags.insert(0, "-DDCUFORGE_KEEPS_HIPS_HALF")
