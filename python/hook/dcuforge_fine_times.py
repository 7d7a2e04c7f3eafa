"""Lets an older distutils see which file is newer.

It compares whole seconds, and the source's files share one.
"""

import os
import stat
from types import SimpleNamespace
from typing import Any


def install(dep_util: Any) -> None:
    dep_util.os = SimpleNamespace(
        path=os.path, stat=lambda path: {stat.ST_MTIME: os.stat(path).st_mtime_ns}
    )
