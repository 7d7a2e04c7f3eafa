"""Runs the CUDA layer on a compile. If that changes the source, a copy is compiled in its place."""

import contextlib
import importlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, Iterable, Iterator, List, NamedTuple, Optional, Tuple

import words
from compilation import Compilation
from dcuforge_hipify import hipified_from
from dcuforge_plan import Plan
from fixes import NAMES_TARGET
from mirror import NAME, Mirror, mirror_of
from store import key_of

BEFORE_STEPS = os.path.join(words.WORK, "source")
# The compiler's own words around the reason of a stop.
AROUND_REASON = re.compile(
    r"call to .* declared with 'error' attribute: (?=cannot keep CUDA's meaning)"
)
FOR_LINKER = re.compile(r"-o|-[lL].*|-Wl,.*|-Xlinker|-shared|[^-].*")
FOR_PREPROCESSOR = re.compile(r"-[DU]|--?std=")


class Ported(NamedTuple):
    command: List[str]
    # What src/compile/call.rs reads. None if the layer has left the compile alone.
    account: Optional[Dict[str, Any]] = None
    diff: str = ""
    copies: Optional[Mirror] = None

    def as_users(self, text: str) -> str:
        """Messages, or a rule for make, with the paths of the originals."""
        return AROUND_REASON.sub("", self.copies.as_users(text) if self.copies else text)

    def mend_rule(self, call: Compilation) -> None:
        """make must see a change to the originals."""
        if self.copies and any(flag[0] in ("-MD", "-MMD") for flag in call.flags):
            rule = Path(call.rule_file or os.path.splitext(call.output)[0] + ".d")
            with contextlib.suppress(FileNotFoundError):
                rule.write_bytes(os.fsencode(self.as_users(os.fsdecode(rule.read_bytes()))))


def parts_of(command: List[str], plan: Plan) -> List[List[str]]:
    """The layer settles each source by itself. So a call with several becomes one for each, and their link."""
    flags = list(words.flags_of(command[1:]))
    sources = list(filter(words.is_source, flags))
    has_cuda = words.is_hip(command) and any(
        source.lower().endswith(".cu") for (source,) in sources
    )
    if (
        not plan.cuda_layer
        or len(sources) < 2
        or not has_cuda
        or {"-E", "-M", "-MM"}.intersection(command)
    ):
        return [command]

    def call(kept: Iterable[Tuple[str, ...]], *more: str) -> List[str]:
        return [command[0], *(word for flag in kept for word in flag), *more]

    if "-c" in command or "-S" in command:
        return [
            call(flag for flag in flags if flag not in sources or flag == one) for one in sources
        ]
    folder = os.path.join(words.PORTED, key_of([os.getcwd(), command]))
    os.makedirs(folder, exist_ok=True)
    objects = {source: (os.path.join(folder, f"{at}.o"),) for at, source in enumerate(sources)}
    for_compiles = [
        flag for flag in flags if flag not in sources and not FOR_LINKER.fullmatch(flag[0])
    ]
    compiles = [call(for_compiles, "-c", *source, "-o", *objects[source]) for source in sources]
    return [
        *compiles,
        call(objects.get(flag, flag) for flag in flags if not flag[0].startswith("-x")),
    ]


def users_path(path: str) -> str:
    """In a user's command the file may be a copy already."""
    return re.sub(r"\.cu\.hip$", ".cu", path.rpartition(NAME)[2]) if NAME in path else path


def facts_of(path: str) -> Dict[str, str]:
    def shown(file: str) -> str:
        return os.path.relpath(file) if words.is_within(file, [words.TREE]) else file

    original = users_path(hipified_from(path) or path)
    # A fix may have translated it in place.
    untouched = os.path.join(BEFORE_STEPS, os.path.relpath(original, words.TREE))
    is_known = words.is_within(original, [words.TREE]) and os.path.isfile(untouched)
    names = {"name": shown(users_path(path)), "original_name": shown(original)}
    return {
        "path": path,
        "original": untouched if is_known else original if os.path.isfile(original) else path,
        **names,
    }


def encoded(texts: Dict[str, str]) -> Dict[str, bytes]:
    return {path: text.encode("latin-1") for path, text in texts.items()}


def preprocess(mirror: Mirror, env: words.Env, texts: Dict[str, str], foreign: List[str]) -> str:
    """Without the toolchain's headers this takes a moment, and leaves their macros as they are."""
    mirror.fill(encoded(texts))
    flags = list(words.flags_of(mirror.command_for_copy()[1:]))
    target = [flag[0].split(",")[0] for flag in flags if NAMES_TARGET.match(flag[0])][:1]
    own = [
        flag for flag in flags if FOR_PREPROCESSOR.match(flag[0]) or mirror.root in "".join(flag)
    ]
    with tempfile.TemporaryDirectory() as empty:
        for name in (name for name in foreign if not re.search(r"^/|\.\.", name)):
            with contextlib.suppress(OSError):
                Path(empty, name).parent.mkdir(parents=True, exist_ok=True)
                Path(empty, name).touch()
        options = [
            "-E",
            "-w",
            "-ferror-limit=0",
            "--cuda-device-only",
            "-nogpuinc",
            "-nogpulib",
            "-I" + empty,
            "-x",
            "hip",
        ]
        command = [
            mirror.command[0],
            *target,
            *(word for flag in own if not words.is_source(flag) for word in flag),
        ]
        source = next(flag[0] for flag in own if words.is_source(flag))
        return subprocess.run(
            [*command, *options, source], env=env, capture_output=True
        ).stdout.decode("latin-1")


def request_of(mirror: Mirror, env: words.Env, plan: Plan) -> Dict[str, Any]:
    assert plan.cuda_layer
    files: List[Dict[str, Any]] = [
        {**facts_of(path), "includes": includes} for path, includes in mirror.files().items()
    ]
    for facts in files:
        facts["is_left_alone"] = any(f"/{folder}/" in facts["path"] for folder in plan.untranslated)
    is_of_build = "DCUFORGE_SOCKET" not in env and os.path.isdir(BEFORE_STEPS)
    return {
        "files": files,
        "is_hip": words.is_hip(mirror.command),
        "has_noundef": plan.cuda_layer.has_noundef,
        "flags": mirror.command[1:],
        "env": env,
        "lanes": plan.cuda_layer.lanes,
        "project": BEFORE_STEPS
        if is_of_build
        else os.path.dirname(users_path(os.path.realpath(mirror.source))),
        "root": plan.root,
    }


@contextlib.contextmanager
def ported(command: List[str], env: words.Env, plan: Plan) -> Iterator[Ported]:
    """The copies stay as they are until the block ends."""
    mirror = mirror_of(command, plan, words.PORTED) if plan.cuda_layer else None
    if not plan.cuda_layer or not mirror or mirror.source.endswith(".c"):
        yield Ported(command)
        return
    sys.path.append(plan.cuda_layer.folder)
    port = importlib.import_module("cuda_port").port
    with mirror.turn():
        answer = port(
            request_of(mirror, env, plan),
            lambda texts, foreign: preprocess(mirror, env, texts, foreign),
        )
        if not answer:
            yield Ported(command)
            return
        if answer["texts"]:
            mirror.fill(encoded(answer["texts"]))
            # The copy has another ending, so the compiler would make up another name.
            is_unnamed = "-c" in command and not words.output_of(command)
            command = (
                mirror.command_for_copy() + ["-o", Compilation(command, env).output] * is_unnamed
            )
        before = [f"-I{plan.cuda_layer.folder}/include", *answer["flags"]["before"]]
        command = [command[0], *before, *command[1:], *answer["flags"]["after"]]
        diff = answer["diff"].encode("latin-1").decode(errors="replace")
        yield Ported(command, answer["account"], diff, mirror if answer["texts"] else None)
