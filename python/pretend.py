"""pretend.py [--or REAL] PROGRAM ARGS...: answer what a setup.py asks about the card, CUDA and its own history.

With --or, only a build's steps get that answer. Others get the program REAL or, if that is empty, the next on PATH.
"""

import os
import re
import shutil
import sys
from datetime import datetime
from pathlib import Path
from typing import List, Optional

sys.path.insert(1, str(Path(__file__).resolve().parent / "hook"))

import dcuforge_plan
from dcuforge_plan import History

WORK = Path(__file__).resolve().parent.parent
PLAN = dcuforge_plan.load()
NVCC_VERSION = (
    "nvcc: dcuforge answers for CUDA's compiler\nCuda compilation tools, release 11.8, V11.8.89"
)


def nvcc(args: List[str]) -> str:
    if args and not {"-V", "--version"} & set(args):
        hipcc = str(WORK / "shadow/bin/hipcc")
        targets = ["--offload-arch=" + target.id for target in PLAN.targets]
        os.execv(hipcc, [hipcc, *targets, *args])
    return NVCC_VERSION


def rocminfo(_: List[str]) -> str:
    agent = (
        "Agent {0}\n  Name: {name}\n  Device Type: GPU\n  Wavefront Size: {lanes}(0x{lanes:x})\n"
    )
    agent += "  ISA 1\n    Name: amdgcn-amd-amdhsa--{id}"
    return "\n".join(
        agent.format(number + 1, **target._asdict()) for number, target in enumerate(PLAN.targets)
    )


def enumerator(_: List[str]) -> str:
    return "\n".join(target.name for target in PLAN.targets)


def option(args: List[str], *names: str) -> Optional[str]:
    return next((arg.partition("=")[2] for arg in args if arg.partition("=")[0] in names), None)


def describe(args: List[str], history: History) -> Optional[str]:
    length = int(option(args, "--abbrev") or 7)
    short = history.commit[:length]
    dirty = option(args, "--dirty")
    suffix = (dirty or "-dirty") if dirty is not None and history.is_dirty else ""
    if not history.describe:
        return short + suffix if "--always" in args else None
    tag, distance, _ = history.describe.rsplit("-", 2)
    if length == 0 or distance == "0" and "--long" not in args:
        return tag + suffix
    return None if "--exact-match" in args else f"{tag}-{distance}-g{short}{suffix}"


def log(args: List[str], history: History) -> str:
    date, commit = datetime.fromisoformat(history.date), history.commit
    fields = {
        "H": commit,
        "h": commit[:7],
        "t": f"{date.timestamp():.0f}",
        "I": history.date,
        "s": f"{date:%F}",
    }
    form = re.sub("^t?format:", "", option(args, "--format", "--pretty") or "commit %H")
    return re.sub(
        r"%([Hh])|%[ac]([tIsid])",
        lambda it: str(fields.get(it[1] or it[2], f"{date:%F %T %z}")),
        form,
    )


def rev_parse(args: List[str], history: History, root: Path) -> str:
    short = option(args, "--short")
    answers = {
        "--show-toplevel": str(root),
        "--show-prefix": "" if Path.cwd() == root else f"{os.path.relpath('.', root)}/",
        "--git-dir": str(root / ".git"),
        "--is-inside-work-tree": "true",
        "--abbrev-ref": "HEAD",
    }
    commit = history.commit[: None if short is None else int(short or 7)]
    return next((answers[arg] for arg in args if arg in answers), commit)


def git(args: List[str]) -> Optional[str]:
    while args and args[0].startswith("-") and args[0] != "--version":
        takes_value = args[0] in ("-C", "-c", "--git-dir", "--work-tree")
        if args[0] == "-C":
            os.chdir(args[1])
        args = args[1 + takes_value :]
    command = args[0] if args else ""
    if command in ("--version", "version", "help", "submodule"):  # the submodules are there already
        return "" if command == "submodule" else "git version 2.39.0"
    histories = {WORK / "tree" / folder: history for folder, history in PLAN.histories.items()}
    root = next(
        (folder for folder in (Path.cwd(), *Path.cwd().parents) if folder in histories), None
    )
    if root is None:
        return None
    history = histories[root]
    changes = " M setup.py" if history.is_dirty else ""
    answers = {
        "rev-parse": lambda: rev_parse(args, history, root),
        "describe": lambda: describe(args, history),
        "log": lambda: log(args, history),
        "show": lambda: log(args, history),
        "rev-list": lambda: (
            history.commits
            if "--count" in args
            else "\n".join([history.commit] * int(history.commits))
        ),
        "status": lambda: changes,
        "diff": lambda: changes,
        "branch": lambda: "" if "--show-current" in args else "* (no branch)",
    }
    return answers[command]() if command in answers else None  # type: ignore[no-untyped-call]


def main(program: str, args: List[str]) -> None:
    programs = {"nvcc": nvcc, "git": git, "rocminfo": rocminfo}
    answer = programs.get(program, enumerator)(args)
    if answer is None:
        print(
            "git: a build has no repository; dcuforge answers only for its version", file=sys.stderr
        )
        sys.exit(128)
    sys.stdout.write(answer and answer + "\n")


def run_real(real: str, program: str, args: List[str]) -> None:
    folders = [folder for folder in os.get_exec_path() if not folder.startswith(PLAN.shadow)]
    path = real or shutil.which(program, path=os.pathsep.join(folders))
    if not path:
        print(f"{program}: command not found", file=sys.stderr)
        sys.exit(127)
    os.execv(path, [path, *args])


if sys.argv[1] != "--or":
    main(sys.argv[1], sys.argv[2:])
elif str(WORK / "pretend") in map(os.path.realpath, os.get_exec_path()):
    main(sys.argv[3], sys.argv[4:])
else:
    run_real(sys.argv[2], sys.argv[3], sys.argv[4:])
