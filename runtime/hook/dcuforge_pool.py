"""Runs the compiles of all of a setup.py's extensions on one pool, device files first.

distutils waits for each compiler call, and neither it nor torch is thread-safe. So each extension is
built in a thread of its own, but only one thread runs at a time: it runs until its compiles are
queued, and goes on to link once the pool is done. Whatever a setup.py does around them keeps its order.
"""

import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, Dict, List, NamedTuple, Optional

from dcuforge_deferred_hipify import variables_for
from dcuforge_processes import end_tree


class Compile(NamedTuple):
    command: List[str]
    folder: str
    env: Any

    @property
    def is_device(self) -> bool:
        return "hipcc" in os.path.basename(self.command[0])

    @property
    def source(self) -> str:
        return self.command[self.command.index("-c") + 1]


def run_compiles(compiles: List[Compile], jobs: int) -> Optional[str]:
    """Returns what failed first. A failure ends the compiles after it, and lets those before it finish.

    So the first failure in order is always seen, and the same fixes are found whatever the job count.
    """
    failures: Dict[int, str] = {}
    running: Dict[int, subprocess.Popen[bytes]] = {}
    lock = threading.Lock()

    def run(number: int, job: Compile) -> None:
        with lock:
            if any(failed < number for failed in failures):
                return
            sys.stdout.write(f"[{number}/{len(compiles)}] compiling {job.source}\n")
            sys.stdout.flush()
            env = {**job.env, **variables_for(job.source), "DCUFORGE_POOLED": str(number)}
            process = running[number] = subprocess.Popen(job.command, cwd=job.folder, env=env)
        status = process.wait()
        with lock:
            del running[number]
            if status != 0:
                failures[number] = f"command '{job.command[0]}' failed with exit code {status}"
                for later in [process for place, process in running.items() if place > number]:
                    end_tree(later.pid)

    ordered = compiles if os.environ.get("DCUFORGE_PLAIN") else sorted(compiles, key=lambda job: not job.is_device)
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run, range(1, len(ordered) + 1), ordered))
    return failures[min(failures)] if failures else None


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
        self.queued: List[Compile] = []
        self.running: Optional[Coroutine] = None
        self.plain_compile = command.compiler.compile
        self.plain_spawn = command.compiler.spawn
        self.plain_object_names = command.compiler.object_filenames

    def object_names(self, sources: List[str], *args: Any, **options: Any) -> List[str]:
        """hipify makes `a_hip.cpp` of `a.cpp`, and `a_hip.hip` of `a_cuda.cu`: one object would replace the other."""
        names: List[str] = self.plain_object_names(sources, *args, **options)
        endings = (os.path.splitext(source)[1] for source in sources)
        return [name if names.count(name) == 1 else f"{name[:-2]}{ending}.o" for name, ending in zip(names, endings)]

    def spawn(self, command: List[str], **options: Any) -> None:
        if "-c" in command[:-1]:
            self.queued.append(Compile(list(command), os.getcwd(), dict(options.get("env") or os.environ)))
        else:
            self.plain_spawn(command, **options)

    def compile(self, *args: Any, **options: Any) -> Any:
        assert self.running
        self.command.compiler.spawn = self.spawn
        try:
            objects = self.plain_compile(*args, **options)
        finally:
            self.command.compiler.spawn = self.plain_spawn
        self.running.pause()
        return objects

    def build(self, extension: Any) -> None:
        flags = extension.extra_compile_args
        # A project's ROCm branch may file its flags under a key that torch does not read.
        if isinstance(flags, dict) and "hipcc" in flags and not flags.get("nvcc"):
            flags["nvcc"] = flags["hipcc"]
        with self.command._filter_build_errors(extension):
            self.command.build_extension(extension)

    def build_all(self) -> None:
        command = self.command
        command.check_extensions_list(command.extensions)
        shared_temp = command.build_temp
        # Two extensions may compile one source with different flags, so each gets its own folder.
        builds = [
            (Coroutine(lambda one=extension: self.build(one)), os.path.join(shared_temp, extension.name))  # type: ignore[misc]
            for extension in command.extensions
        ]
        command.compiler.compile, command.compiler.object_filenames = self.compile, self.object_names
        try:
            while builds:
                for self.running, command.build_temp in builds:
                    self.running.resume()
                builds = [build for build in builds if not build[0].finished]
                compiles, self.queued = self.queued, []
                failure = run_compiles(compiles, int(os.environ["MAX_JOBS"]))
                if failure:
                    raise SystemExit("error: " + failure)
        finally:
            command.compiler.compile = self.plain_compile
            command.build_temp = shared_temp


def install(cpp_extension: Any) -> None:
    """Patch torch.utils.cpp_extension. Ninja is turned off, so that every image compiles alike."""
    plain_init = cpp_extension.BuildExtension.__init__

    def init_without_ninja(self: Any, *args: Any, **options: Any) -> None:
        plain_init(self, *args, **{**options, "use_ninja": False})

    cpp_extension.BuildExtension.__init__ = init_without_ninja
    cpp_extension.build_ext.build_extensions = lambda command: Scheduler(command).build_all()
