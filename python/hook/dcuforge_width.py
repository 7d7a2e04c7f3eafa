"""Gives all compiles of an extension on the HIP route one width for their warps.

crates/launcher/src/cuda/width.rs chooses it.
"""

import json
import os
import shlex
import subprocess
import sys
from typing import Any, Dict, List, NamedTuple

from dcuforge_hipify import original_of
from dcuforge_pool import Job
from dcuforge_route import LAUNCHER

# torch gives these to hipcc.
DEVICE_SUFFIXES = (".cu", ".cuh", ".hip")


class UndecidedError(RuntimeError):
    """Its words are a compiler's error."""


class Width(NamedTuple):
    flags: List[str]
    # By source, the flags that it gets in place of those. HIP source gets none.
    exceptions: Dict[str, List[str]]
    env: Dict[str, str]

    def applied_to(self, job: Job) -> Job:
        flags = self.exceptions.get(job.source, self.flags)
        if not flags:
            return job
        *first, last = job.command
        is_for_shell = first == ["/bin/sh", "-c"]
        rest = [" ".join([last, *flags])] if is_for_shell else [last, *flags]
        return job._replace(command=first + rest, env={**job.env, **self.env})


UNTOUCHED = Width([], {}, {})


def ask(commands: Dict[str, List[str]], folder: str) -> Width:
    """Takes the command of each source. Its author's own file is judged, and not hipify's."""
    request = b""
    for source, command in commands.items():
        words = [original_of(word) if word == source else word for word in command if word]
        request += b"".join(os.fsencode(word) + b"\0" for word in [*words, ""])
    launcher = subprocess.run(
        [LAUNCHER, "width"], input=request, cwd=folder, stdout=subprocess.PIPE, check=False
    )
    if launcher.returncode != 0:
        raise UndecidedError("error: the warp's width could not be chosen")
    answer = json.loads(launcher.stdout)
    if answer["stop"]:
        raise UndecidedError(answer["stop"])
    sources = list(commands)
    exceptions = {sources[int(place)]: flags for place, flags in answer["exceptions"].items()}
    return Width(answer["flags"], exceptions, answer["env"])


def of_extension(extension: Any, include_dirs: List[str]) -> Width:
    """From setuptools' description, since a project may start its compiles one by one."""
    if not sys.modules["torch.utils.cpp_extension"].IS_HIP_EXTENSION:
        return UNTOUCHED
    shared = [f"-I{folder}" for folder in [*extension.include_dirs, *include_dirs]]
    for name, value in extension.define_macros:
        shared.append(f"-D{name}" if value is None else f"-D{name}={value}")
    shared += [f"-U{name}" for name in extension.undef_macros]
    own = extension.extra_compile_args or []
    commands = {}
    for source in map(os.fspath, extension.sources):
        compiler, key = ("hipcc", "nvcc") if source.endswith(DEVICE_SUFFIXES) else ("c++", "cxx")
        flags = own.get(key, []) if isinstance(own, dict) else own
        commands[source] = [compiler, source, *shared, *map(os.fspath, flags)]
    try:
        return ask(commands, os.getcwd())
    except UndecidedError as error:
        raise SystemExit(str(error)) from None


def with_one_width(jobs: List[Job], folder: str) -> List[Job]:
    """For the shell's commands of one call of torch's `load`."""
    if not any(job.source.endswith(DEVICE_SUFFIXES) for job in jobs):
        return jobs
    width = ask({job.source: shlex.split(job.command[-1]) for job in jobs}, folder)
    return [width.applied_to(job) for job in jobs]
