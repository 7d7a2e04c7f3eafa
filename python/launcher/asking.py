"""A compiler call inside a user's command. dcuforge sends a plan for each try, and then a verdict.

src/compile/waiting.rs is the other end. Each message is a line of JSON.
"""

import contextlib
import json
import os
import socket
from typing import Any, Callable, Dict, List, Optional, Tuple

import dcuforge_plan
import words
from compilation import read_bytes
from dcuforge_plan import Plan
from mirror import Mirror, mirror_of
from records import Record
from store import key_of

# Runs a command under a plan, and returns its record and all its messages.
Runner = Callable[[List[str], words.Env, Plan], Tuple[Record, str]]


def is_repaired(command: List[str]) -> bool:
    """Other calls of the host's compiler may be tests that a build expects to fail."""
    return words.is_hip(command) or "DCUFORGE_POOLED" in os.environ or "-shared" in command


def greeting(command: List[str], mirror: Optional[Mirror]) -> Dict[str, Any]:
    flags = [
        flag
        for flag in words.flags_of(command[1:])
        if flag[0][0] == "-" and not any("/" in it for it in flag)
    ]
    name = mirror.source if mirror else words.output_of(command) or "the link"
    return {
        "name": name,
        "key": key_of([os.path.basename(name), flags, read_bytes(name).hex() if mirror else None]),
        "mirror": os.path.relpath(mirror.root, words.WORK) if mirror else None,
        "is_hip": words.is_hip(command),
    }


def attempt(
    command: List[str], mirror: Optional[Mirror], keys: Dict[str, Any], run: Runner
) -> Tuple[Record, str]:
    plan = dcuforge_plan.plan_of(keys)
    env = {**os.environ, **plan.env}
    if not mirror or not ("DCUFORGE_HIPIFY" in env or plan.edits or plan.translated):
        return run(command, env, plan)
    mirror.fill()
    failure = mirror.change(keys)
    if failure:
        raise OSError(f"{mirror.source} could not be translated:\n{failure}")
    record, messages = run(mirror.command_for_copy(), env, plan)
    return record._replace(output=mirror.as_users(record.output)), mirror.as_users(messages)


def launch(command: List[str], base: Plan, run: Runner) -> Tuple[int, str]:
    """Returns the call's status and messages."""
    mirror, status, messages = mirror_of(command, base), 1, ""
    with mirror.turn() if mirror else contextlib.nullcontext(), socket.socket(
        socket.AF_UNIX
    ) as connection:
        if mirror:
            mirror.fill()
        connection.connect(os.environ["DCUFORGE_SOCKET"])
        connection.sendall(json.dumps(greeting(command, mirror)).encode() + b"\n")
        for order in map(json.loads, connection.makefile("rb")):
            if "verdict" in order:
                failure = order["verdict"]["messages"]
                return (status, messages) if failure is None else (1, failure)
            record, messages = attempt(command, mirror, order["plan"], run)
            status = record.status
            connection.sendall(record.as_json().encode() + b"\n")
    return 1, "error: dcuforge has ended\n"
