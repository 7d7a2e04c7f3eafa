"""launcher.py COMPILER ARGS...: run one compiler call with the plan's fixes, and record it.

launcher.py --replay RECORD runs a recorded call again under today's plan, and prints the new record.
launcher.py --again RECORD does so for a person, and shows its messages.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import time
from typing import Any, Dict, List, Optional, Tuple

Plan = Dict[str, Any]
Env = Dict[str, str]

WORK = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
SOURCE_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".C", ".c")
INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
INCLUDE_FLAG = re.compile(r"(-I|-isystem|-idirafter|-iquote)(.*)")
HEADER_LINE = re.compile(r"\.+ (.+)")
GUARD_ADVICE = "Multiple include guards may be useful for:"
MAX_RECORDED_OUTPUT = 1 << 20


def output_of(args: List[str]) -> Optional[str]:
    return args[args.index("-o") + 1] if "-o" in args[:-1] else None


def sources_of(args: List[str]) -> List[str]:
    return [arg for arg in args if arg.endswith(SOURCE_SUFFIXES) and arg[0] != "-" and arg != output_of(args)]


def is_within(path: str, folders: List[str]) -> bool:
    real = os.path.realpath(path) + "/"
    return any(real.startswith(folder + "/") for folder in folders)


def without_include_flags(args: List[str], hidden: List[str]) -> List[str]:
    kept: List[str] = []
    rest = iter(args)
    for arg in rest:
        flag = INCLUDE_FLAG.fullmatch(arg)
        words = [arg, next(rest, "")] if flag and not flag[2] else [arg]
        if not (flag and is_within(flag[2] or words[1], hidden)):
            kept += words
    return kept


def without_flags(args: List[str], change: Plan) -> List[str]:
    kept: List[str] = []
    rest = iter(args)
    for arg in rest:
        if any(re.fullmatch(pattern, arg) for pattern in change["drop-with-value"]):
            next(rest, None)
        elif not any(re.fullmatch(pattern, arg) for pattern in change["drop"]):
            replacements = ((re.fullmatch(pattern, arg), new) for pattern, new in change["replace"].items())
            kept.append(next((match.expand(new) for match, new in replacements if match), arg))
    return kept


def unit_id(sources: List[str], args: List[str], plan: Plan) -> str:
    """Clang's own id hashes the flags too, so a fix would change the bytes of files that it does not touch."""
    names = [os.path.relpath(os.path.realpath(path), plan["tree"]) for path in [*sources, output_of(args) or "."]]
    return hashlib.sha256(os.fsencode("\0".join(names))).hexdigest()[:16]


def fixed_args(args: List[str], is_hip: bool, plan: Plan) -> List[str]:
    sources = sources_of(args)
    if plan["hidden_includes"]:
        args = without_include_flags(args, plan["hidden_includes"])
    is_c = all(source.endswith(".c") for source in sources)
    changes = [change for change in plan["flags"] if change["compiler"] in ("all", "hip" if is_hip else "host")]
    for change in changes:
        args = without_flags(args, change)
    for change in changes:
        # What is added is for C++ compiles, or for links: C would refuse it.
        if not sources if change["link"] else not is_c:
            args = args + change["add"]
    if not is_c:
        args = plan["leading_flags"] + args
    if is_hip and len(sources) == 1 and plan["takes_cuid"] and not any(arg.startswith("-cuid") for arg in args):
        args = [*args, "-cuid=" + unit_id(sources, args, plan)]
    return args


def fixed_env(env: Env, plan: Plan) -> Env:
    """The real compiler gets the real root, then the fixes."""
    env = {name: value for name, value in env.items() if name not in plan["root_variables"]}
    env.update({name: value for name, value in plan["root_variables"].items() if value is not None})
    env["PATH"] = ":".join(entry for entry in env.get("PATH", "").split(":") if not entry.startswith(plan["shadow"]))
    env["LANGUAGE"] = "C"
    for name in INCLUDE_VARIABLES:
        entries = [entry for entry in env.pop(name, "").split(":") if entry]
        entries = [entry for entry in entries if not is_within(entry, plan["hidden_includes"])]
        if name == "CPATH":
            entries = plan["overlays"] + entries
        if entries:
            env[name] = ":".join(entries)
    return env


def split_headers(stderr: str) -> Tuple[str, List[str]]:
    """Separate what -H printed from the compiler's messages."""
    headers = set()
    messages = []
    for line in stderr.splitlines():
        header = HEADER_LINE.fullmatch(line)
        if header:
            headers.add(header[1])
        elif line != GUARD_ADVICE and line not in headers:
            messages.append(line + "\n")
    folders = {folder: os.path.realpath(folder) for folder in {os.path.dirname(header) for header in headers}}
    real = {os.path.join(folders[os.path.dirname(header)], os.path.basename(header)) for header in headers}
    return "".join(messages), sorted(real)


def run(command: List[str], env: Env, plan: Plan, stdout: Optional[int] = None) -> Tuple[Dict[str, Any], str]:
    """Returns the call's record and all its messages."""
    is_hip = "hipcc" in os.path.basename(command[0])
    sources = sources_of(command[1:])
    fixed = [command[0], *fixed_args(command[1:], is_hip, plan), *(["-H"] if sources else [])]
    started = time.monotonic()
    result = subprocess.run(fixed, env=fixed_env(env, plan), stdout=stdout, stderr=subprocess.PIPE)
    messages, headers = split_headers(result.stderr.decode(errors="replace"))
    if result.returncode == -9:  # what a shell would say
        messages += "Killed\n"
    record = {
        "command": command,
        "folder": os.getcwd(),
        "env": env,
        "source": sources[0] if sources else None,
        "hip": is_hip,
        "place_in_pool": int(env["DCUFORGE_POOLED"]) if "DCUFORGE_POOLED" in env else None,
        "headers": headers,
        "output": messages[:MAX_RECORDED_OUTPUT],
        "status": result.returncode if result.returncode >= 0 else 128 - result.returncode,
        "seconds": time.monotonic() - started,
    }
    return record, messages


def read_json(path: str) -> Any:
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def launch(command: List[str], plan: Plan) -> int:
    if not sources_of(command[1:]) and not output_of(command[1:]):  # a question, such as --version
        os.execvpe(command[0], command, fixed_env(dict(os.environ), plan))
    name = os.path.join(WORK, "calls", f"{time.time_ns()}-{os.getpid()}")
    record, messages = run(command, dict(os.environ), plan)
    # One write, so that the messages of parallel compiles do not interleave.
    sys.stderr.buffer.write(messages.encode())
    sys.stderr.flush()
    with open(name + ".part", "w") as file:
        json.dump(record, file)
    os.rename(name + ".part", name + ".json")
    return int(record["status"])


def replay(recorded: Dict[str, Any], plan: Plan) -> int:
    os.chdir(recorded["folder"])
    record, _ = run(recorded["command"], {**recorded["env"], **plan["env"]}, plan, subprocess.DEVNULL)
    print(json.dumps(record))
    return 0


def again(recorded: Dict[str, Any], plan: Plan) -> int:
    os.chdir(recorded["folder"])
    return launch(recorded["command"], plan)


def main(args: List[str]) -> int:
    plan = read_json(os.path.join(WORK, "plan.json"))
    try:
        rerun = {"--replay": replay, "--again": again}.get(args[0])
        return rerun(read_json(args[1]), plan) if rerun else launch(args, plan)
    except OSError as error:
        sys.stderr.write(f"error: {error}\n")
        return 127


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
