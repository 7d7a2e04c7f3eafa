"""Makes torch's `load` and `load_inline` safe for many processes at once, with no ninja."""

import contextlib
import fcntl
import functools
import os
from typing import IO, Any, Optional

import dcuforge_cuda_home
import dcuforge_ninja
from dcuforge_packaging import is_building_a_package


class Baton:
    """Each process has its turn.

    torch's own lock is a file's existence, which outlives a process that is killed.
    """

    def __init__(self, path: str, *_: Any, **__: Any) -> None:
        self.path = path + ".dcuforge"
        self.file: Optional[IO[str]] = None

    def try_acquire(self) -> bool:
        self.file = open(self.path, "w")  # noqa: SIM115
        # Where a shared folder has no locks, several processes build. Each publishes its library by
        # a rename.
        with contextlib.suppress(OSError):
            fcntl.flock(self.file, fcntl.LOCK_EX)
        return True

    def release(self) -> None:
        if self.file:
            self.file.close()


def install(cpp_extension: Any) -> None:
    plain_load_inline = cpp_extension.load_inline

    @functools.wraps(plain_load_inline)
    def load_inline(name: str, *args: Any, **options: Any) -> Any:
        """It writes its sources before it takes torch's lock."""
        folder = options.get("build_directory") or cpp_extension._get_build_directory(name, False)
        baton = Baton(os.path.join(folder, "sources"))
        baton.try_acquire()
        try:
            return plain_load_inline(name, *args, **options)
        finally:
            baton.release()

    cpp_extension.load_inline = load_inline
    cpp_extension.FileBaton = Baton
    cpp_extension._run_ninja_build = dcuforge_ninja.build
    cpp_extension.is_ninja_available = lambda: True
    if is_building_a_package():
        dcuforge_cuda_home.install(cpp_extension)
