"""Fills the shared cache. It runs in a sandbox that has nothing of any package, for a request that dcuforge checked."""

import os
import threading
import time
from typing import Any, Dict

import pybind
from compilation import Compilation
from dcuforge_plan import Plan
from dcuforge_processes import children_of, end_tree
from fixes import fixed_env
from head import Head
from passes import DEVICE_ONLY, FOLDER, HOST_ONLY, Pass
from precompiled import Headers
from sharing import PAUSE_SECONDS, REQUESTS

EXIT_NOT_COMPILING = 3


def end_when_closed() -> None:
    """A build that has failed does not wait for headers."""
    while REQUESTS.is_dir():
        time.sleep(PAUSE_SECONDS)
    for child in children_of(os.getpid()):
        end_tree(child)
    os._exit(1)


def pass_of(request: Dict[str, Any], plan: Plan) -> Pass:
    env = fixed_env(dict(os.environ), plan)
    asked = {name: ":".join(folders) for name, folders in request["folders"].items()}
    asked["SOURCE_DATE_EPOCH"] = request["date"]
    env = {name: value for name, value in {**env, **asked}.items() if value or name not in asked}
    flags = [tuple(flag) for flag in request["flags"]]
    call = Compilation([request["compiler"], *(word for flag in flags for word in flag)], env)
    call.is_hip = DEVICE_ONLY in flags or HOST_ONLY in flags
    return Pass(call, plan, flags, [], Head(request["includes"], set(), set()))


def fill(request: Dict[str, Any], plan: Plan) -> int:
    threading.Thread(target=end_when_closed, daemon=True).start()
    os.makedirs(FOLDER, exist_ok=True)
    os.chdir("/")
    of_pass = pass_of(request, plan)
    # The package's compiler has other variables or programs, so it would not look for what is made here.
    if of_pass.header.stem != request["key"]:
        return 0
    headers = Headers(of_pass, plan)
    with headers.turn(waits=True):
        survey = of_pass.survey() or of_pass.take_survey(is_for_others=True)
        if survey and request["wanted"] == "headers" and not headers.gather(survey, makes=True):
            return EXIT_NOT_COMPILING
    core = (
        pybind.core_for(of_pass, survey, plan) if survey and request["wanted"] == "core" else None
    )
    if core:
        core.object()
    return 0
