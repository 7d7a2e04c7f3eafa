"""Compiles each HIP file of the last attempt once more, to device assembly, for each of its targets."""

import collections
import contextlib
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Counter, Iterator, List, NamedTuple

import passes
import porting
import precompiled
import records
import words
from compilation import Compilation
from dcuforge_plan import Plan
from fixes import fixed_args, fixed_env

FOLDER = Path(words.WORK, "listings")
ABOUT_OUTPUT = re.compile(
    r"-([coSl]|l.+|M[DPFTQ]|MMD|shared|fgpu-rdc|-hip-link|-genco|-?save-temps.*)|[^-].*"
)
TARGET = re.compile(r"--(?:offload-arch|amdgpu-target|cuda-gpu-arch)=(.*)")


class Listing(NamedTuple):
    record: records.Record
    plan: Plan
    source: str
    target: str
    path: Path


def write(listing: Listing) -> str:
    """Returns what the compiler said, if it failed."""
    record, plan = listing.record, listing.plan
    os.chdir(record.folder)
    command, env = record.command, fixed_env(record.env, plan)
    with porting.ported([command[0], *fixed_args(command[1:], True, plan)], env, plan) as ported:
        source = words.sources_of(ported.command[1:])[0] if ported.copies else listing.source
        return write_for(listing._replace(source=source), ported.command, env)


def write_for(listing: Listing, command: List[str], env: words.Env) -> str:
    plan, flags = listing.plan, words.flags_of(command[1:])
    kept = [
        flag
        for flag in flags
        if not ABOUT_OUTPUT.fullmatch(flag[0]) and not TARGET.fullmatch(flag[0])
    ]
    args = [
        *(word for flag in kept for word in flag),
        "--offload-arch=" + listing.target,
        listing.source,
    ]
    headers: List[str] = []
    with contextlib.suppress(Exception):
        first = (
            passes.passes_of(Compilation([command[0], *args, "-c"], env), plan)[:1]
            if plan.cache
            else []
        )
        headers = [flag for ready in precompiled.make_ready(first, plan) for flag in ready.flags]
    for leading in [headers, []] if headers else [[]]:
        whole = [
            command[0],
            *leading,
            *args,
            "-w",
            "--cuda-device-only",
            "-S",
            "-o",
            str(listing.path),
        ]
        result = subprocess.run(whole, env=env, capture_output=True, errors="replace")
        if result.returncode == 0:
            return ""
    return result.stderr or f"{command[0]} failed\n"


def listings(plan: Plan) -> Iterator[Listing]:
    names: Counter[str] = collections.Counter()
    for record in sorted(records.read_all(), key=lambda record: (record.folder, record.command)):
        args = (
            fixed_args(record.command[1:], True, plan) if record.hip and record.status == 0 else []
        )
        targets = sorted(
            {
                target
                for match in map(TARGET.fullmatch, args)
                if match
                for target in match[1].split(",")
            }
        )
        # A feature test is gone by now.
        sources = [
            it
            for it in words.sources_of(args)
            if Path(record.folder, it).is_file() and it[-2:] != ".c"
        ]
        for source, target in ((source, target) for source in sources for target in targets):
            stem = Path(source).stem
            names[stem + target] += 1
            number = f"-{names[stem + target]}" if names[stem + target] > 1 else ""
            yield Listing(
                record,
                plan,
                source,
                target,
                FOLDER / f"{stem}{number}.{target.replace(':', '_')}.s",
            )


def write_all(plan: Plan) -> int:
    FOLDER.mkdir()
    with ProcessPoolExecutor(plan.jobs) as pool:
        errors = "".join(pool.map(write, listings(plan)))
    sys.stderr.write(errors)
    return 1 if errors else 0
