"""Applies the plan's fixes to a compiler's arguments and environment."""

import hashlib
import os
import re
from typing import List

from dcuforge_plan import FlagChange, Plan
from words import INCLUDE_FLAG, INCLUDE_VARIABLES, Env, is_within, sources_of

NAMES_TARGET = re.compile(r"--?(offload-arch|amdgpu-target|cuda-gpu-arch)=")


def without_include_flags(args: List[str], hidden: List[str]) -> List[str]:
    kept: List[str] = []
    rest = iter(args)
    for arg in rest:
        flag = INCLUDE_FLAG.fullmatch(arg)
        words = [arg, next(rest, "")] if flag and not flag[2] else [arg]
        if not (flag and is_within(flag[2] or words[1], hidden)):
            kept += words
    return kept


def without_flags(args: List[str], change: FlagChange) -> List[str]:
    kept: List[str] = []
    rest = iter(args)
    for arg in rest:
        if any(re.fullmatch(pattern, arg) for pattern in change.drop_with_value):
            next(rest, None)
        elif not any(re.fullmatch(pattern, arg) for pattern in change.drop):
            replacements = (
                (re.fullmatch(pattern, arg), new) for pattern, new in change.replace.items()
            )
            kept.append(next((match.expand(new) for match, new in replacements if match), arg))
    return kept


def unit_id(sources: List[str], args: List[str], plan: Plan) -> str:
    """Clang's own id hashes the flags too, so a fix would change the bytes of files that it does not touch."""
    # Not output_of, which knows more spellings: the id is in the bytes of wheels that must still rebuild.
    output = args[args.index("-o") + 1] if "-o" in args[:-1] else "."
    names = [os.path.relpath(os.path.realpath(path), plan.tree) for path in [*sources, output]]
    return hashlib.sha256(os.fsencode("\0".join(names))).hexdigest()[:16]


def fixed_args(args: List[str], is_hip: bool, plan: Plan) -> List[str]:
    sources = sources_of(args)
    if plan.hidden_includes:
        args = without_include_flags(args, plan.hidden_includes)
    is_c = all(source.endswith(".c") for source in sources)
    links = not {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"} & set(args)
    changes = [
        change for change in plan.flags if change.compiler in ("all", "hip" if is_hip else "host")
    ]
    for change in changes:
        args = without_flags(args, change)
    for change in changes:
        # What is added is for C++ compiles, or for links: C would refuse it.
        if links if change.link else not is_c:
            args = change.add + args if change.first else args + change.add
    # With no target named, hipcc would ask for this machine's card.
    if is_hip and not (sources and is_c) and not any(NAMES_TARGET.match(arg) for arg in args):
        args = args + ["--offload-arch=" + target.id for target in plan.targets]
    if not is_c:
        args = plan.leading_flags + args
    if (
        is_hip
        and len(sources) == 1
        and plan.takes_cuid
        and not any(arg.startswith("-cuid") for arg in args)
    ):
        args = [*args, "-cuid=" + unit_id(sources, args, plan)]
    return args


def fixed_env(env: Env, plan: Plan) -> Env:
    """The real compiler gets the real root, then the fixes."""
    env = {name: value for name, value in env.items() if name not in plan.root_variables}
    env.update({name: value for name, value in plan.root_variables.items() if value is not None})
    env["PATH"] = ":".join(
        entry for entry in env.get("PATH", "").split(":") if not entry.startswith(plan.shadow)
    )
    env["LANGUAGE"] = "C"
    # Huge pages spare a compiler a tenth of its time. A glibc before 2.35 ignores this.
    env.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
    for name in INCLUDE_VARIABLES:
        entries = [entry for entry in env.pop(name, "").split(":") if entry]
        entries = [entry for entry in entries if not is_within(entry, plan.hidden_includes)]
        if name == "CPATH":
            entries = plan.overlays + entries
        if entries:
            env[name] = ":".join(entries)
    return env
