"""launcher COMPILER ARGS...: run one compiler call with the plan's fixes, and record it.

launcher --replay RECORD runs a recorded call again under today's plan, and prints the new record.
launcher --again RECORD does so for a person, and shows its messages.
launcher --assembly writes the device assembly of the recorded calls to the folder `listings`.
launcher --as-users TEXT... prints paths and messages with the user's files and lines in place of hipify's.
launcher --trim brings the sandbox's part of the cache within its limit, and prints its size.
launcher --fill REQUEST makes a part of the shared cache.
"""

import json
import os
import re
import subprocess
import sys
import time
from typing import List, Optional, Tuple

sys.path.insert(
    1, os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "hook")
)

import dcuforge_plan
import host_clang
import objects
import porting
import records
import store
import words
from compilation import Compilation, Outcome
from dcuforge_plan import Plan
from fixes import fixed_args, fixed_env
from inputs import real_path
from records import Record
from words import Env

MAX_RECORDED_OUTPUT = 1 << 20
# CMake's own tests are removed at once, so they cannot be run again.
CMAKE_TEST = re.compile(r"/CMakeFiles/(CMakeScratch|CMakeTmp|[^/]+/CompilerId)")


def on_path(name: str) -> str:
    paths = (os.path.join(folder, name) for folder in os.get_exec_path())
    return next((path for path in paths if os.access(path, os.X_OK)), name)


def outcome_of(call: Compilation, plan: Plan) -> Outcome:
    clang = plan.host_clang
    if clang and host_clang.takes(call):
        by_clang = host_clang.instead_of(call, clang, plan)
        outcome = objects.produce(by_clang, plan)
        if (
            outcome.is_the_machines_fault
            or outcome.status == 0
            and host_clang.bridge_openmp(by_clang, clang)
        ):
            return outcome
    elif clang and not {"-c", "-E", "-S"} & set(call.command):
        call.command += host_clang.link_arguments()
    outcome = objects.produce(call, plan)
    if (
        clang
        and plan.torch_first
        and outcome.status == 0
        and host_clang.has_openmp_beside_kernels(call)
    ):
        host_clang.bridge_openmp(call, clang)
    return outcome


def run_part(
    command: List[str], env: Env, plan: Plan, stdout: Optional[int]
) -> Tuple[Outcome, porting.Ported]:
    fixed, tool_env = (
        [command[0], *fixed_args(command[1:], words.is_hip(command), plan)],
        fixed_env(env, plan),
    )
    with porting.ported(fixed, tool_env, plan) as ported:
        call = Compilation(ported.command, tool_env, stdout)
        outcome = outcome_of(call, plan)
    ported.mend_rule(call)
    return outcome, ported


def run(
    command: List[str], env: Env, plan: Plan, stdout: Optional[int] = None
) -> Tuple[Record, str]:
    """Returns the call's record and all its messages."""
    started, is_hip = time.monotonic(), words.is_hip(command)
    parts: List[Tuple[Outcome, porting.Ported]] = []
    for part in porting.parts_of(command, plan):
        if not parts or parts[-1][0].status == 0:
            parts.append(run_part(part, env, plan, stdout))
    status, messages = (
        parts[-1][0].status,
        "".join(ported.as_users(outcome.messages) for outcome, ported in parts),
    )
    record = Record(
        command=command,
        folder=os.getcwd(),
        env=env,
        source=next(iter(words.sources_of(command[1:])), None),
        hip=is_hip,
        place_in_pool=int(env["DCUFORGE_POOLED"]) if "DCUFORGE_POOLED" in env else None,
        headers=sorted({real_path(header) for outcome, _ in parts for header in outcome.headers})
        if is_hip
        else [],
        output=messages[:MAX_RECORDED_OUTPUT],
        status=status,
        way=parts[0][0].way,
        inputs=parts[0][0].inputs if len(parts) == 1 else None,
        seconds=time.monotonic() - started,
        cuda=[ported.account for _, ported in parts if ported.account],
    )
    # Beside errors, the lines of a diff could pass for the compiler's.
    return record, messages if status else "".join(ported.diff for _, ported in parts) + messages


def in_users_command(command: List[str], plan: Plan) -> Tuple[int, str]:
    """Returns the call's status and messages."""
    # Its imports would slow every compile of a build.
    import asking

    if asking.is_repaired(command) and not CMAKE_TEST.search(os.getcwd()):
        return asking.launch(command, plan, run)
    record, messages = run(command, dict(os.environ), plan)
    return record.status, messages


def launch(command: List[str], plan: Plan) -> int:
    command = [command[0] if "/" in command[0] else on_path(command[0]), *command[1:]]
    if command[0].startswith(
        (plan.shadow + "/", words.WORK + "/tools/")
    ):  # a wrapper, which leads back here
        os.execv(command[0], command)
    if not words.sources_of(command[1:]) and not words.output_of(
        command[1:]
    ):  # a question, such as --version
        os.execvpe(command[0], command, fixed_env(dict(os.environ), plan))
    if "DCUFORGE_HEADERS_ONLY" in os.environ:
        # Its imports would slow every compile.
        import ahead

        ahead.make_headers(command, plan)
        return 0
    if "DCUFORGE_SOCKET" in os.environ:
        status, messages = in_users_command(command, plan)
    else:
        name = f"{time.time_ns()}-{os.getpid()}"
        record, messages = run(command, dict(os.environ), plan)
        status = record.status
        if not CMAKE_TEST.search(record.folder):
            records.write(record, name)
    # One write, so that the messages of parallel compiles do not interleave.
    sys.stderr.buffer.write(messages.encode())
    sys.stderr.flush()
    return status


def main(args: List[str]) -> int:
    plan = dcuforge_plan.load()
    if args[0] == "--trim":
        if plan.shared_cache and plan.fills_shared_cache:
            store.trim(plan.shared_cache, plan.cache_bytes)
        print(store.trim(plan.cache, plan.cache_bytes) if plan.cache else 0)
        return 0
    if args[0] == "--fill":
        import filling

        return filling.fill(json.loads(args[1]), plan)
    if args[0] == "--assembly":
        # Its imports would slow every compile.
        import assembly

        return assembly.write_all(plan)
    if args[0] == "--as-users":
        import places

        print(json.dumps(places.as_users(args[1:])))
        return 0
    if args[0] not in ("--replay", "--again"):
        return launch(args, plan)
    recorded = records.read(args[1])
    os.chdir(recorded.folder)
    # A newer setuptools removes its build folder after a failure.
    os.makedirs(os.path.dirname(words.output_of(recorded.command[1:]) or "") or ".", exist_ok=True)
    if args[0] == "--again":
        return launch(recorded.command, plan)
    record, _ = run(recorded.command, {**recorded.env, **plan.env}, plan, subprocess.DEVNULL)
    print(record.as_json())
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        sys.stderr.write(f"error: {error}\n")
        sys.exit(127)
