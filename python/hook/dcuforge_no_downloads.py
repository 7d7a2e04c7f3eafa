"""Makes urllib fail.

Some setup.py files download a wheel for CUDA if they can, and compile only if they cannot.
"""

from typing import Any


def install(request: Any) -> None:
    def refuse(*_: Any, **__: Any) -> None:
        raise request.URLError("a build has no network")

    request.AbstractHTTPHandler.do_open = refuse
