"""Tells the route of what this Python builds.

A build's plan names it. In a user's command the launcher is asked, which has the same rule.
"""

import functools
import json
import os
import subprocess
import sys
from typing import List, NamedTuple

import dcuforge_plan

LAUNCHER = os.path.join(dcuforge_plan.ROOT, "runtime", "dcuforge-launcher")


class Route(NamedTuple):
    name: str
    reason: str

    @property
    def is_cuda(self) -> bool:
        return self.name == "cuda"

    def tell(self, what: str) -> None:
        route = self.name.upper()
        sys.stderr.write(f"dcuforge: {what} takes the {route} route, because {self.reason}\n")


def chosen_by(question: List[str]) -> Route:
    planned = dcuforge_plan.load().route
    if planned:
        return Route(planned, "--route says so")
    return Route(**json.loads(subprocess.check_output([LAUNCHER, *question])))


@functools.lru_cache(maxsize=None)
def of_build_script() -> Route:
    script = sys.argv[0] if sys.argv else ""
    folder = os.path.dirname(script) if os.path.basename(script) == "setup.py" else ""
    return chosen_by(["route-of-project", os.path.abspath(folder)])


def of_load(caller: str, sources: List[str], include_folders: List[str]) -> Route:
    paths = [*map(os.path.abspath, sources), "--", *map(os.path.abspath, include_folders)]
    return chosen_by(["route-of-load", caller, *paths])
