"""Stops at the parts of CUDA's C++ that the GPU has no way to run."""

import re

from . import stops
from .tokens import Tokens

# Each pattern matches words with a space between them, and the stop goes before the first.
REFUSED = {
    r"this_cluster \(|cluster_group |__cluster_dims__ ": "the GPU has no clusters of blocks",
    r"this_multi_grid \(": "a group cannot span several GPUs",
    r"CUtensorMap |cuTensorMapEncode\w+ ": "the GPU has no tensor memory accelerator (TMA)",
    r"cuda :: (std :: )?(binary_semaphore|counting_semaphore|latch) ": (
        "a thread waits here for another, which may be in its own wavefront and then cannot run"
    ),
}
REFUSED_WITH_32_LANES = {
    r"(\w+DirectWarpStriped|BlockedToWarpStriped|WarpStripedToBlocked) [(<]": (
        "hipCUB stripes this over 64 lanes"
    ),
}
WORDS = (
    r"cluster|this_multi_grid|[tT]ensorMap|_semaphore\b|\blatch\b"
    r"|WarpStriped|MaxDynamicSharedMemorySize"
)
IS_OF_INTEREST = re.compile(rf"{WORDS}|^cuda$")


def refuse(tokens: Tokens, lanes: int) -> None:
    refused = {**REFUSED, **(REFUSED_WITH_32_LANES if lanes == 32 else {})}
    for at in (at for at, word in enumerate(tokens.words) if IS_OF_INTEREST.search(word)):
        words = tokens.spelt(range(at, at + 6)) + " "
        for reason in (reason for pattern, reason in refused.items() if re.match(pattern, words)):
            tokens.put_before(at, stops.always(reason))
        if (
            tokens[at].endswith("FuncAttributeMaxDynamicSharedMemorySize")
            and tokens[at - 1] == tokens[at + 1] == ","
        ):
            end = next(
                (it for it in tokens.outermost(range(at + 2, len(tokens))) if tokens[it] in ");"),
                at,
            )
            if tokens[end] == ")" and lanes == 32:
                tokens.surround(range(at + 2, end), "DCUFORGE_SHARED_BYTES(", ")")
