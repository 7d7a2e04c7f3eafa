"""Makes torch's `load` and `load_inline` safe for many processes at once, with no ninja.

Each call takes a route of its own.
"""

import contextlib
import fcntl
import functools
import inspect
import os
import sys
import threading
import traceback
from typing import IO, Any, Optional

import dcuforge_cuda_builder
import dcuforge_ninja
import dcuforge_route
import dcuforge_script_builder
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


def callers_file() -> str:
    """The file that called `load` or `load_inline`."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if not frame.f_globals.get("__name__", "").startswith(("torch.", "dcuforge_")):
            return frame.f_code.co_filename
    return ""


def route_each_call(cpp_extension: Any) -> None:
    plain_compile = cpp_extension._jit_compile
    # The route is in the module's own variables, which all threads share.
    lock = threading.RLock()

    def compile_on_its_route(*args: Any, **options: Any) -> Any:
        given = inspect.signature(plain_compile).bind(*args, **options).arguments
        include_folders = given["extra_include_paths"] or []
        route = dcuforge_route.of_load(callers_file(), given["sources"], include_folders)
        if given["verbose"]:
            route.tell(given["name"])
        with lock, contextlib.ExitStack() as stack:
            if route.is_cuda:
                stack.enter_context(dcuforge_cuda_builder.installed(cpp_extension))
            return plain_compile(*args, **options)

    cpp_extension._jit_compile = compile_on_its_route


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
    cpp_extension._write_ninja_file = dcuforge_ninja.quoting(cpp_extension._write_ninja_file)
    cpp_extension.is_ninja_available = lambda: True
    if is_building_a_package():
        dcuforge_script_builder.install(cpp_extension)
    else:
        route_each_call(cpp_extension)
