"""Compiles host files with hipcc's clang, and keeps their OpenMP on the runtime that torch has.

clang's parallel regions call LLVM's runtime. Beside torch's GNU one, that would be a second pool of threads which
knows nothing of `torch.set_num_threads`. So those calls go to openmp/, which makes the ones that g++ would.
"""

import os
import re
import subprocess
from typing import List

import words
from compilation import Compilation, read_bytes
from dcuforge_plan import Plan

OPENMP = os.path.join(words.RUNTIME, "openmp")
BRIDGE = os.path.join(words.WORK, "openmp", "libdcuforge_openmp.a")
OF_LOOPS = {f"__kmpc_for_static_{it}" for it in ("fini", "init_4", "init_4u", "init_8", "init_8u")}
BRIDGED = {"__kmpc_fork_call", "__kmpc_global_thread_num", "__kmpc_barrier", *OF_LOOPS}
# With one of these, g++ could not link clang's object, or would link it with the wrong library.
FOR_GCC_ALONE = re.compile(r"-f(lto|profile|sanitize|openacc|test-coverage)|--coverage|-pg$")


def takes(call: Compilation) -> bool:
    is_cxx = len(call.sources) == 1 and not call.sources[0].endswith(".c")
    is_for_gcc = any(FOR_GCC_ALONE.match(flag[0]) for flag in call.flags)
    return not call.is_hip and is_cxx and "-c" in call.command and not is_for_gcc


def asks_for_debugging(call: Compilation) -> bool:
    """Python's own flags have -g too. The user's are in a variable, and the project's follow the source."""
    after_source = call.command[call.command.index(call.sources[0]) :]
    in_variables = " ".join(call.env.get(name, "") for name in ("CFLAGS", "CXXFLAGS")).split()
    return any(re.match(r"-g(?!0$)", word) for word in [*after_source, *in_variables])


def instead_of(call: Compilation, clang: str, plan: Plan) -> Compilation:
    # Debug information rules out precompiled headers.
    keeps_debugging = asks_for_debugging(call)
    kept = [
        word
        for flag in call.flags
        if keeps_debugging or not flag[0].startswith("-g")
        for word in flag
    ]
    command = [clang, "--driver-mode=g++", *kept, "-Wno-unknown-warning-option"]
    # A fix gives this to hipcc alone, since g++ refuses it.
    command += [
        flag
        for change in plan.flags
        for flag in change.add
        if flag.startswith("-fclang-abi-compat=")
    ]
    if "-fopenmp" in command:
        command += ["-fopenmp=libomp", "-isystem", OPENMP]
    return Compilation(command, call.env, call.stdout)


def bridge_openmp(call: Compilation, clang: str) -> bool:
    """False if the object uses more of OpenMP than the bridge has."""
    used = {name.decode() for name in re.findall(rb"__kmpc_\w+", read_bytes(call.output))}
    if not used or not used <= BRIDGED:
        return not used
    making = ["bash", OPENMP + "/make.sh", clang, BRIDGE]
    if not os.path.exists(BRIDGE) and subprocess.call(making, env=call.env) != 0:
        return False
    renames = [f"--redefine-sym={name}=dcuforge{name}" for name in sorted(used)]
    return subprocess.call(["objcopy", *renames, call.output], env=call.env) == 0


def has_openmp_beside_kernels(call: Compilation) -> bool:
    """g++ links such an object with its own runtime, which lacks clang's functions."""
    is_one_compile = call.is_hip and len(call.sources) == 1 and "-c" in call.command
    return is_one_compile and any(word.startswith("-fopenmp") for word in call.command)


def link_arguments() -> List[str]:
    """The archive is made for the first object that needs it."""
    return ["-Wl," + BRIDGE] if os.path.exists(BRIDGE) else []
