"""hipify_skipped.py FILE...: translate, in place, files that torch's hipify would skip."""

import re
import sys
from pathlib import Path

from torch.utils.hipify import hipify_python as hipify

TORCH_HEADER = re.compile(r'(#\s*include\s*[<"])((?:ATen/(?:native/)?cuda|THC)/[^>"]+)')


def translated(source: bytes) -> bytes:
    # hipify finds a name only between two other characters.
    text = " " + source.decode(errors="surrogateescape") + " "
    text = hipify.RE_PYTORCH_PREPROCESSOR.sub(lambda match: hipify.PYTORCH_MAP[match[0]], text)
    text = TORCH_HEADER.sub(
        lambda match: str(match[1] + hipify.get_hip_file_path(match[2], True)), text
    )
    return text[1:-1].encode(errors="surrogateescape")


for path in map(Path, sys.argv[1:]):
    before = path.read_bytes()
    after = translated(before)
    if after != before:
        path.write_bytes(after)
