"""Compiles one file by the quickest way. Its object never depends on what the cache holds."""

import contextlib
import os
import re
from pathlib import Path
from typing import List, Optional, Tuple

import passes
import precompiled
import words
from compilation import Compilation, Outcome, read_bytes
from dcuforge_plan import Plan
from inputs import (
    HIDDEN_INPUT,
    Inputs,
    forget_files,
    is_in_tree,
    is_own,
    note_inputs,
    own_files,
    still_hold,
)
from store import Shelf, key_of
from watch import Watch

# Flags that read or write files of which the cache would not know, or that depend on the machine.
UNCACHEABLE = re.compile(
    r"@|-[ES]$|-MM|-M$|-M[FTQ].|-Wp,.*-M|--?save-temps|--coverage|-gsplit-dwarf|-X(clang|assembler)|-Wa,|-specs|.*=native"
    r"|-f(syntax-only|profile|auto-profile|test-coverage|plugin|dump|time-trace|stack-usage|module|sanitize-\w*list)"
    r"|-include-pch|-ivfsoverlay|-i(with)?prefix|--include|--config"
    r"|-Wp,.*(?<=,)(?!-[DU])|-Xpreprocessor|--specs|-wrapper|-fpass-plugin|--hip-device-lib="
    r"|--sysroot|-isysroot|-cxx-isystem|-iwithsysroot|-I[-=]"
)
# hipcc and clang take more flags from these.
ADDS_FLAGS = re.compile(r"HIP\w*_FLAGS\w*|CCC_OVERRIDE_OPTIONS")
NAMES_INPUT = re.compile(r"(^|[\s,+^=])(-[Ii]|@)")
OWN_ERROR = re.compile(
    r"(.+?):\d+:\d+: error: (?!.*(redefin|redecla|duplicate|PCH|precompiled|\[-Werror=))"
)
# It reads and writes no file.
OF_CUDA_LAYER = ("-Xclang", "-no-enable-noundef-analysis")
OWN_CACHE = os.path.join(words.WORK, "own-cache")


def is_own_wrapper(program: str) -> bool:
    """It may read anything."""
    if is_in_tree(program):
        return True
    with contextlib.suppress(OSError), open(program, "rb") as file:
        return is_own(program) and file.read(2) == b"#!"
    return False


def has_hidden_inputs(call: Compilation) -> bool:
    """In a macro of the command line, or in flags that reach the compiler by another way."""
    passed_on = ["".join(flag[1:]) or flag[0] for flag in call.flags if flag[0].startswith("-X")]
    passed_on += [value for name, value in call.env.items() if ADDS_FLAGS.fullmatch(name)]
    macros = [os.fsencode("".join(flag)) for flag in call.flags if passes.is_define(flag)]
    return any(map(NAMES_INPUT.search, passed_on)) or any(map(HIDDEN_INPUT.search, macros))


def is_cacheable(call: Compilation) -> bool:
    names = [flag[0] for flag in call.flags if flag != OF_CUDA_LAYER]
    is_one_compile = (
        "-c" in names and len(call.sources) == 1 and call.output not in ("-", "/dev/null")
    )
    is_plain = (
        is_one_compile
        and not any(map(is_own_wrapper, call.programs()))
        and not has_hidden_inputs(call)
    )
    return (
        is_plain and ("-MD" in names) == ("-MF" in names) and not any(map(UNCACHEABLE.match, names))
    )


def shelf_of(call: Compilation, cache: str, plan: Plan) -> Shelf:
    flags = [
        flag for flag in call.flags if not (words.folder_of(flag) or "").startswith(words.SHIMS)
    ]
    source, state = read_bytes(call.sources[0]).hex(), call.tool_state(call.tool_variables())
    key = key_of([plan.toolchain, plan.torch_first, state, str(Path.cwd()), flags, source])
    return Shelf(cache, "object-" + key)


def digest(shelf: Shelf, inputs: Inputs) -> str:
    return key_of([shelf.folder.name, inputs["signature"]])


def write_output(path: Path, content: bytes, executable: bool) -> None:
    """A compile for the device alone ends with the linker, whose output is executable."""
    path.write_bytes(content)
    mode = path.stat().st_mode
    if executable:
        path.chmod(mode | (mode & 0o444) >> 2)


def reused(call: Compilation, shelf: Shelf) -> Optional[Outcome]:
    for path, facts, payload in shelf.entries():
        if still_hold(facts["inputs"], call.search_path()):
            shelf.mark_used(path)
            write_output(Path(call.output), payload, facts["executable"])
            if call.rule_file:
                Path(call.rule_file).write_bytes(facts["rule"].encode("latin-1"))
            return Outcome(
                0,
                facts["messages"],
                facts["inputs"]["files"],
                "reused",
                digest(shelf, facts["inputs"]),
            )
    return None


def is_the_sources_fault(outcome: Outcome) -> bool:
    """Precompiled headers declare what the plain ones do, so all that they can cause in a source is a second copy.

    g++ also forgets which warnings they had turned off.
    """
    errors = [
        line
        for line in outcome.messages.splitlines()
        if "error: " in line and "too many errors" not in line
    ]
    places = list(map(OWN_ERROR.match, errors))
    return (
        outcome.status == 1
        and bool(places)
        and all(place and is_in_tree(place[1]) for place in places)
    )


def with_precompiled_headers(
    call: Compilation, plan: Plan
) -> Optional[Tuple[Outcome, List[Inputs]]]:
    """None if they do not suit the file. Raises OSError if it is the cache that fails."""
    ready = precompiled.make_ready(passes.passes_of(call, plan), plan)
    if not ready:
        return None
    outcome = call.run([flag for one in ready for flag in one.flags])
    if outcome.status != 0 and not all(file.exists() for one in ready for file in one.files):
        raise FileNotFoundError("another build has trimmed the cache")
    is_good = outcome.status == 0 and all(one.core.join(call.output) for one in ready if one.core)
    # What the machine did to a compile must not choose another way, with other bytes.
    if (
        is_good
        or is_the_sources_fault(outcome)
        or plan.torch_first
        and outcome.is_the_machines_fault
    ):
        return outcome._replace(way="precompiled"), [one.inputs for one in ready]
    return None


def with_each_cache(plan: Plan) -> List[Plan]:
    """Under `torch_first` the precompiled headers shape the object, so a build with no cache has one of its own."""
    plans = [plan] if plan.cache else []
    if plan.torch_first:
        os.makedirs(OWN_CACHE, exist_ok=True)
        plans.append(plan._replace(cache=OWN_CACHE, shared_cache=None))
    return plans


def compiled(call: Compilation, plan: Plan) -> Tuple[Outcome, List[Inputs]]:
    """Returns the inputs of the precompiled headers too."""
    trouble = None
    for with_cache in with_each_cache(plan):
        try:
            return with_precompiled_headers(call, with_cache) or (call.run(), [])
        except OSError as error:
            trouble = Outcome(1, f"error: {error}\n", [])
        except Exception:
            # Whatever else goes wrong on the quick way, the plain one is still open.
            break
    if trouble and plan.torch_first and trouble.is_the_machines_fault:
        return trouble, []
    return call.run(), []


def keep(
    call: Compilation, shelf: Shelf, outcome: Outcome, more: List[Inputs], watch: Watch
) -> Optional[str]:
    """Caches the object if its inputs can be told, and returns their digest."""
    forget_files()
    read = {*outcome.headers, *call.sources} - {file for inputs in more for file in inputs["files"]}
    texts = {file: read_bytes(file) for file in read if not file.startswith(passes.FOLDER)}
    inputs = note_inputs(texts, call.search_path(), more, call.forced_includes())
    if not inputs or not watch.saw_no_change(own_files(inputs, call.search_path())):
        return None
    rule = read_bytes(call.rule_file).decode("latin-1") if call.rule_file else None
    facts = {
        "messages": outcome.messages,
        "rule": rule,
        "executable": bool(os.stat(call.output).st_mode & 0o100),
    }
    shelf.add(inputs, facts, read_bytes(call.output))
    return digest(shelf, inputs)


def produce(call: Compilation, plan: Plan) -> Outcome:
    # In a user's command, one launcher makes several tries.
    forget_files()
    if not is_cacheable(call) or not Path(call.sources[0]).is_file():
        return call.run()
    shelf, watch = shelf_of(call, plan.cache, plan) if plan.cache else None, None
    if shelf:
        stored = reused(call, shelf)
        if stored:
            return stored
        with contextlib.suppress(OSError):
            watch = Watch(call)
    outcome, more = compiled(call, plan)
    # Every compile reads some header, so an empty list means that this compiler does not tell.
    if shelf and watch and outcome.status == 0 and outcome.headers:
        with contextlib.suppress(OSError):
            outcome = outcome._replace(inputs=keep(call, shelf, outcome, more, watch))
    return outcome._replace(
        headers=[*outcome.headers, *(file for inputs in more for file in inputs["files"])]
    )
