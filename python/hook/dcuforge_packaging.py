"""In a user's command, tells only a setup.py that there is a card.

Without one it would build for the CPU alone.
"""

import os
import sys
from typing import Any

import dcuforge_card


def is_building_a_package() -> bool:
    """pip's ways to run a setup.py give it one of these names too."""
    program = os.path.basename(sys.argv[0]) if sys.argv else ""
    return program in ("setup.py", "_in_process.py")


def install(torch: Any) -> None:
    if is_building_a_package() and not torch.cuda.is_available():
        dcuforge_card.install(torch)
