"""Makes one compile of CUDA source keep CUDA's meaning.

docs/concepts/cuda-layer.md says what that covers.

The launcher calls `port`, and nothing here imports from the launcher.
"""

from typing import Any, Callable, Dict, List, Optional

from . import dialect, expansion, guards, names
from .unit import Unit

# Takes the text of each own file and the names of all other headers.
# Returns what the preprocessor makes of them, for the device, with those headers empty.
Preprocess = Callable[[Dict[str, str], List[str]], str]


def port(request: Dict[str, Any], preprocess: Preprocess) -> Optional[Dict[str, Any]]:
    """None for a source that is to be compiled as it is.

    The request has:
      files        the source, then its own headers: each one's `path`, its `original` from before
                   hipify, the `name` of each of those for messages (`name`, `original_name`), and
                   the paths that its `includes` may mean. `is_left_alone` marks one that a fix
                   keeps from hipify, as a library that needs no translating
      is_hip       whether hipcc compiles it
      has_noundef  whether hipcc takes arguments to be set, and has a switch for that
      flags        the compiler's arguments
      env          its environment
      lanes        what --lanes says
      project      the folder that has the other sources
      root         the toolchain's root
    """
    unit = Unit(request)
    if not dialect.is_cuda(unit):
        return None
    lanes = dialect.lanes_of(unit)
    names.translate(unit, lanes.width)
    if unit.is_hip:
        guards.settle(unit)
        expansion.translate(unit, lanes.width, preprocess)
    is_changed = any(file.is_changed for file in unit.files)
    if not is_changed and not unit.is_hip:
        return None
    return {
        "texts": unit.texts() if is_changed else {},
        "flags": unit.flags_for_layer(),
        "diff": "".join(unit.diff),
        "account": {
            "lanes": lanes._asdict() if dialect.uses_lanes(unit) else None,
            "files": [file.original_name for file in unit.files],
            "ptx": unit.ptx,
            "matrices": unit.matrices,
            # Then the compiler's messages have the lines from before hipify.
            "has_users_lines": is_changed,
        },
    }
