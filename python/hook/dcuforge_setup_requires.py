"""Keeps setuptools from asking pip, which could replace torch.

What `setup_requires` states outright is installed.
"""

from typing import Any


def install(dist: Any) -> None:
    dist.Distribution.fetch_build_eggs = lambda *_: []
