"""Keeps torch from translating files in the user's folders.

The launcher translates a copy instead.
"""

import os
import sys
from typing import Any, Dict, Set

# The sources that torch would have translated.
SOURCES: Set[str] = set()


def variables_for(source: str) -> Dict[str, str]:
    """For the launcher of this source."""
    return {"DCUFORGE_HIPIFY": "1"} if os.path.abspath(source) in SOURCES else {}


def install(module: Any) -> None:
    plain_hipify = module.hipify

    def hipify(*args: Any, **options: Any) -> Any:
        # A project that calls it itself goes on to use the files.
        if sys._getframe(1).f_globals["__name__"] != "torch.utils.cpp_extension":
            return plain_hipify(*args, **options)
        SOURCES.update(map(os.path.abspath, options["extra_files"]))
        return {}

    module.hipify = hipify
