"""Runs the compiles of all of a setup.py's extensions on one pool, device files first.

distutils waits for each compiler call, and neither it nor torch is thread-safe. So each extension
is built in a thread of its own, but only one thread runs at a time: it runs until its compiles are
queued, and goes on to link once the pool is done.

A project's own code around a compile may write that compile's inputs, or read its output. Such a
compile is never put off.
"""

import functools
import os
import queue
import shlex
import subprocess
import sys
import sysconfig
import threading
import traceback
from typing import Any, Callable, List, Optional

import dcuforge_plan
import dcuforge_pool
import dcuforge_unhooked
import dcuforge_width
from dcuforge_cuda_builder import device_link
from dcuforge_pool import Job

# distutils runs a compiler through the first, and setuptools 84 through the second.
RUNNERS = ("spawn", "call")
CXX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
# What these do around a compile is known not to depend on another.
BUILD_TOOLS = {"distutils", "setuptools", "torch", "Cython", "threading", __name__}


def is_for_device(job: Job) -> bool:
    program = os.path.basename(job.command[0])
    return "hipcc" in program or "nvcc" in program


def with_chosen_cxx(job: Job) -> Job:
    """torch's ninja route compiles C++ with CXX, and setuptools before 72.2 with CC."""
    cc = shlex.split(job.env.get("CC", ""))
    cxx = shlex.split(job.env.get("CXX", ""))
    is_chosen = cxx and cxx != [job.env.get("DCUFORGE_DEFAULT_CXX")]
    is_by_cc = cc and job.command[: len(cc)] == cc
    if is_chosen and is_by_cc and job.source.lower().endswith(CXX_SUFFIXES):
        return job._replace(command=cxx + job.command[len(cc) :])
    return job


def drop_pythons_debugging(compiler: Any) -> None:
    """Python's own -g changes no code, but rules out precompiled headers. Any other -g stays."""
    pythons = sysconfig.get_config_var("CFLAGS") or ""
    users = f"{os.environ.get('CFLAGS', '')} {os.environ.get('CXXFLAGS', '')}"
    if "-g" in users.split():
        return
    for name in ("compiler_so", "compiler_so_cxx"):
        command = getattr(compiler, name, [])
        for _ in range(min(pythons.split().count("-g"), command.count("-g"))):
            command.remove("-g")


def start_host_headers(ordered: List[Job]) -> None:
    """If the device files fill the pool, precompiles the first host file's headers meanwhile."""
    first = next((job for job in ordered if not is_for_device(job)), None)
    if not first or not os.path.basename(first.command[0]).startswith("dcuforge-"):
        return
    if ordered.index(first) >= dcuforge_pool.job_count() > 1:
        subprocess.Popen(
            first.command,
            cwd=first.folder,
            env={**first.env, "DCUFORGE_HEADERS_ONLY": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def run_compiles(compiles: List[Job]) -> None:
    """Exits as distutils does, with the first failure."""

    def announce(place: int, job: Job) -> None:
        sys.stdout.write(f"[{place}/{len(compiles)}] compiling {job.source}\n")
        sys.stdout.flush()

    if not os.environ.get("DCUFORGE_PLAIN"):
        compiles = sorted(compiles, key=lambda job: not is_for_device(job))
    plan = dcuforge_plan.load()
    if (plan.cache or plan.torch_first) and "DCUFORGE_SOCKET" not in os.environ:
        start_host_headers(compiles)
    failures = dcuforge_pool.run_all(compiles, keeps_going=False, on_start=announce)
    if failures:
        program, exit_code = failures[0].job.command[0], failures[0].exit_code
        raise SystemExit(f"error: command '{program}' failed with exit code {exit_code}")


def depth_of_projects_code() -> int:
    """How many of this thread's callers are the project's own functions."""
    frames = traceback.walk_stack(sys._getframe())
    modules = [frame.f_globals.get("__name__", "") for frame, _ in frames]
    return sum(module.partition(".")[0] not in BUILD_TOOLS for module in modules)


class Coroutine:
    """A function that runs, in its own thread, only while `resume` waits for it."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.finished = False
        self._go = threading.Semaphore(0)
        self._paused: queue.Queue[Optional[BaseException]] = queue.Queue()
        threading.Thread(target=self._run, args=(function,), daemon=True).start()

    def _run(self, function: Callable[[], None]) -> None:
        self._go.acquire()
        try:
            function()
        except BaseException as error:
            self._paused.put(error)
        else:
            self.finished = True
            self._paused.put(None)

    def pause(self) -> None:
        self._paused.put(None)
        self._go.acquire()

    def resume(self) -> None:
        self._go.release()
        error = self._paused.get()
        if error:
            raise error


class Scheduler:
    def __init__(self, command: Any) -> None:
        self.command = command
        self.queued: List[Job] = []
        self.calls = 0
        self.running: Optional[Coroutine] = None
        # Of the extension whose compiles are being queued.
        self.width = dcuforge_width.UNTOUCHED
        # Each thread's own.
        self.current = threading.local()
        self.plain_compile = command.compiler.compile
        self.plain_runners = {
            it: getattr(command.compiler, it) for it in RUNNERS if hasattr(command.compiler, it)
        }
        self.plain_object_names = command.compiler.object_filenames
        self.filter_errors = command._filter_build_errors

    def object_names(self, sources: List[str], *args: Any, **options: Any) -> List[str]:
        """hipify makes a_hip.cpp of a.cpp, and a_hip.hip of a_cuda.cu: both give a_hip.o."""
        names: List[str] = self.plain_object_names(sources, *args, **options)
        endings = (os.path.splitext(source)[1] for source in sources)
        return [
            name if names.count(name) == 1 else f"{name[:-2]}{ending}.o"
            for name, ending in zip(names, endings)
        ]

    def run_queued(self) -> None:
        compiles, self.queued = self.queued, []
        run_compiles(compiles)

    def queue_or_run(
        self, runner: str, depth_of_extension: int, command: List[str], **options: Any
    ) -> None:
        if "-c" not in command[:-1]:
            self.plain_runners[runner](command, **options)
            return
        words = list(map(os.fspath, command))
        source = words[words.index("-c") + 1]
        job = Job(words, source, os.getcwd(), dict(options.get("env") or os.environ))
        self.queued.append(self.width.applied_to(with_chosen_cxx(job)))
        self.calls += 1
        if depth_of_projects_code() > depth_of_extension:
            self.run_queued()

    def width_of_extension(self) -> dcuforge_width.Width:
        """It is asked for once, when any sources that the project generates are there."""
        if not hasattr(self.current, "width"):
            folders = self.command.include_dirs or []
            self.current.width = dcuforge_width.of_extension(self.current.extension, folders)
        width: dcuforge_width.Width = self.current.width
        return width

    def compile(self, *args: Any, **options: Any) -> Any:
        assert self.running
        self.width = self.width_of_extension()
        calls_before = self.calls
        depth = depth_of_projects_code()
        attributes = vars(self.command.compiler)
        for name in self.plain_runners:
            attributes[name] = functools.partial(self.queue_or_run, name, depth)
        try:
            objects = self.plain_compile(*args, **options)
        finally:
            attributes.update(self.plain_runners)
        if objects and self.calls == calls_before:
            dcuforge_unhooked.tell(
                "setuptools' compiles", "they do not pass where it waits for them"
            )
        if depth or not self.queued:
            self.run_queued()
        else:
            self.running.pause()
        return objects + device_link(self.current.extension, objects)

    def build(self, extension: Any) -> None:
        self.current.extension = extension
        with self.filter_errors(extension):
            self.command.build_extension(extension)

    def build_all(self) -> None:
        command = self.command
        command.check_extensions_list(command.extensions)
        if "DCUFORGE_SOCKET" in os.environ:
            # distutils goes by the times of the sources alone. The launcher knows what is current.
            command.force = command.compiler.force = True
        else:
            drop_pythons_debugging(command.compiler)
        shared_temp = command.build_temp
        # Two extensions may compile one source with different flags, so each gets its own folder.
        folders = {}
        for extension in command.extensions:
            build = Coroutine(functools.partial(self.build, extension))
            folders[build] = os.path.join(shared_temp, extension.name)
        command.compiler.compile = self.compile
        command.compiler.object_filenames = self.object_names
        unfinished = list(folders)
        try:
            while unfinished:
                for build in unfinished:
                    self.running = build
                    command.build_temp = folders[build]
                    build.resume()
                unfinished = [build for build in unfinished if not build.finished]
                self.run_queued()
        finally:
            command.compiler.compile = self.plain_compile
            command.build_temp = shared_temp


def install(cpp_extension: Any) -> None:
    """Patch torch.utils.cpp_extension. Ninja is turned off, so that every image compiles alike."""
    from setuptools.command.build_ext import build_ext

    plain_build = build_ext.build_extensions
    plain_init = cpp_extension.BuildExtension.__init__

    def init_without_ninja(self: Any, *args: Any, **options: Any) -> None:
        plain_init(self, *args, **{**options, "use_ninja": False})

    def build_extensions(command: Any) -> None:
        try:
            scheduler = Scheduler(command)
        except AttributeError as error:
            dcuforge_unhooked.tell("setuptools' build_ext", error)
            return plain_build(command)  # type: ignore[no-any-return]
        scheduler.build_all()

    cpp_extension.BuildExtension.__init__ = init_without_ninja
    build_ext.build_extensions = build_extensions
