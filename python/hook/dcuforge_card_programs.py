"""Leads to the stub of rocminfo and the like where a setup.py calls them by a fixed path.

When that call fails, some assume 32 lanes.
"""

import os
import re
import shlex
from typing import Any

STUBS = os.path.normpath(os.path.join(os.path.abspath(__file__), "../../../stubs"))
BY_PATH = re.compile(
    r"(?<![\w/.}-])/[\w/.-]+/(rocminfo|rocm_agent_enumerator|amdgpu-arch)(?![\w/.-])"
)


def redirected(command: Any, is_for_shell: bool) -> Any:
    if isinstance(command, (list, tuple)) and command:
        return [redirected(command[0], is_for_shell), *command[1:]]
    text = os.fspath(command) if isinstance(command, os.PathLike) else command
    if not isinstance(text, str) or not BY_PATH.search(text):
        return command
    folder = shlex.quote(STUBS) if is_for_shell else STUBS
    return BY_PATH.sub(lambda match: f"{folder}/{match[1]}", text)


def install(subprocess: Any) -> None:
    plain_init = subprocess.Popen.__init__

    def init(self: Any, args: Any, *more: Any, **options: Any) -> None:
        plain_init(self, redirected(args, options.get("shell", False)), *more, **options)

    subprocess.Popen.__init__ = init
