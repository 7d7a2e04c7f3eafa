"""In a user's command, shows only a setup.py the torch of its route.

Without a card it would build for the CPU alone.
"""

import os
import sys
from typing import Any

import dcuforge_route
import dcuforge_script_torch


def is_building_a_package() -> bool:
    """pip's ways to run a setup.py give it one of these names too."""
    program = os.path.basename(sys.argv[0]) if sys.argv else ""
    return program in ("setup.py", "_in_process.py")


def install(torch: Any) -> None:
    if not is_building_a_package():
        return
    route = dcuforge_route.of_build_script()
    route.tell("this project")
    if route.is_cuda or not torch.cuda.is_available():
        dcuforge_script_torch.install(torch)
