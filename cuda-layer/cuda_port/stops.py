"""C++ that stops the build where it stands."""

import json
import zlib

LEAD = "cannot keep CUDA's meaning: "


def if_compiled(reason: str) -> str:
    """An expression. It stops the build only if it ends up in GPU code."""
    return f"DCUFORGE_STOP({zlib.crc32(reason.encode())}, {json.dumps(reason)})"


def always(reason: str) -> str:
    """For any place. It stops the build unless the preprocessor skips it."""
    return f"_Pragma({json.dumps('GCC error ' + json.dumps(LEAD + reason))}) "
