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
from inputs import Inputs, is_in_tree, may_be_precompiled, note_inputs, still_hold
from store import Shelf, key_of, mark_used

# Flags that read or write files of which the cache would not know, or that depend on the machine.
UNCACHEABLE = re.compile(
    r"@|-[ES]$|-MM|-M$|-M[FTQ].|-Wp,.*-M|--?save-temps|--coverage|-gsplit-dwarf|-X(clang|assembler)|-Wa,|-specs|.*=native"
    r"|-f(syntax-only|profile|auto-profile|test-coverage|plugin|dump|time-trace|stack-usage|module|sanitize-\w*list)"
    r"|-include-pch|-ivfsoverlay|-i(with)?prefix|--include|--config"
)
# It reads and writes no file.
OF_CUDA_LAYER = ("-Xclang", "-no-enable-noundef-analysis")
OWN_CACHE = os.path.join(words.WORK, "own-cache")


def is_cacheable(call: Compilation) -> bool:
    names = [flag[0] for flag in call.flags if flag != OF_CUDA_LAYER]
    is_one_compile = "-c" in names and len(call.sources) == 1 and call.output not in ("-", "/dev/null")
    # The project's own wrapper may read anything.
    is_plain = is_one_compile and not any(map(is_in_tree, call.programs()))
    return is_plain and ("-MD" in names) == ("-MF" in names) and not any(map(UNCACHEABLE.match, names))


def shelf_of(call: Compilation, cache: str, plan: Plan) -> Shelf:
    flags = [flag for flag in call.flags if not (words.folder_of(flag) or "").startswith(words.SHIMS)]
    source = read_bytes(call.sources[0]).hex()
    key = key_of([plan.toolchain, plan.torch_first, call.tool_state(), str(Path.cwd()), flags, source])
    return Shelf(cache, "object-" + key)


def digest(shelf: Shelf, inputs: Inputs) -> str:
    return key_of([shelf.folder.name, inputs["signature"]])


def forced_includes(call: Compilation) -> List[str]:
    return ["".join(flag)[len("-include") :] for flag in call.flags if flag[0].startswith("-include")]


def reused(call: Compilation, shelf: Shelf) -> Optional[Outcome]:
    for path, facts, payload in shelf.entries():
        if still_hold(facts["inputs"], call.search_path()):
            mark_used(path)
            Path(call.output).write_bytes(payload)
            if call.rule_file:
                Path(call.rule_file).write_bytes(facts["rule"].encode("latin-1"))
            return Outcome(0, facts["messages"], facts["inputs"]["files"], "reused", digest(shelf, facts["inputs"]))
    return None


def is_the_sources_fault(outcome: Outcome) -> bool:
    """Precompiled headers declare what the plain ones do, so all that they can cause in a source is a second copy."""
    errors = [line for line in outcome.messages.splitlines() if "error: " in line and "too many errors" not in line]
    places = [re.match(r"(.+?):\d+:\d+: error: (?!.*(redefin|redecla|duplicate|PCH|precompiled))", it) for it in errors]
    return outcome.status == 1 and bool(places) and all(place and is_in_tree(place[1]) for place in places)


def with_precompiled_headers(call: Compilation, plan: Plan) -> Optional[Tuple[Outcome, List[Inputs]]]:
    """None if they do not suit the file. Raises OSError if it is the cache that fails."""
    ready = precompiled.make_ready(passes.passes_of(call, plan), plan)
    if not ready:
        return None
    outcome = call.run([flag for one in ready for flag in one.flags])
    if outcome.status != 0 and not all(file.exists() for one in ready for file in one.files):
        raise FileNotFoundError("another build has trimmed the cache")
    is_good = outcome.status == 0 and all(one.core.join(call.output) for one in ready if one.core)
    # What the machine did to a compile must not choose another way, with other bytes.
    if is_good or is_the_sources_fault(outcome) or plan.torch_first and outcome.is_the_machines_fault:
        return outcome._replace(way="precompiled"), [one.inputs for one in ready]
    return None


def caches_of(plan: Plan) -> List[str]:
    """Under `torch_first` the precompiled headers shape the object, so a build with no cache has one of its own."""
    if plan.torch_first:
        os.makedirs(OWN_CACHE, exist_ok=True)
    return [cache for cache in (plan.cache, OWN_CACHE if plan.torch_first else None) if cache]


def compiled(call: Compilation, plan: Plan) -> Tuple[Outcome, List[Inputs]]:
    """Returns the inputs of the precompiled headers too."""
    trouble = None
    for cache in caches_of(plan):
        try:
            return with_precompiled_headers(call, plan._replace(cache=cache)) or (call.run(), [])
        except OSError as error:
            trouble = Outcome(1, f"error: {error}\n", [])
        except Exception:
            # Whatever else goes wrong on the quick way, the plain one is still open.
            break
    if trouble and plan.torch_first and trouble.is_the_machines_fault:
        return trouble, []
    return call.run(), []


def produce(call: Compilation, plan: Plan) -> Outcome:
    if not is_cacheable(call) or not Path(call.sources[0]).is_file():
        return call.run()
    if not plan.cache:
        outcome, more = compiled(call, plan)
        return outcome._replace(headers=[*outcome.headers, *(file for inputs in more for file in inputs["files"])])
    shelf = shelf_of(call, plan.cache, plan)
    stored = reused(call, shelf)
    if stored:
        return stored
    outcome, more = compiled(call, plan)
    in_precompiled = {file for inputs in more for file in inputs["files"]}
    # Every compile reads some header, so an empty list means that this compiler does not tell.
    if outcome.status == 0 and outcome.headers:
        with contextlib.suppress(OSError):
            read = {*outcome.headers, *call.sources} - in_precompiled
            texts = {file: read_bytes(file) for file in read if not file.startswith(passes.FOLDER)}
            inputs = note_inputs(texts, call.search_path(), more)
            rule = read_bytes(call.rule_file).decode("latin-1") if call.rule_file else None
            if inputs and not may_be_precompiled(forced_includes(call), texts, call.search_path()):
                outcome = outcome._replace(inputs=digest(shelf, inputs))
                shelf.add(inputs, {"messages": outcome.messages, "rule": rule}, read_bytes(call.output))
    return outcome._replace(headers=[*outcome.headers, *in_precompiled])
