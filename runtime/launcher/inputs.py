"""What a compile depended on: the files that it read, and where a search for each would end.

The second is what other caches miss: a header that appears earlier on the include path changes no file that was read.
"""

import functools
import hashlib
import os
import re
from typing import Any, Dict, FrozenSet, Iterable, Iterator, List, Optional, Set

import words
from stamps import is_new, stamp

Inputs = Dict[str, Any]

PROBE = re.compile(rb'__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)')
INCLUDE = re.compile(rb'#\s*include\s*[<"]([^>"\n]+)')
# What makes a file depend on another that no compiler lists.
HIDDEN_INPUT = re.compile(rb'\.incbin|\.include\b|#\s*embed|__has_embed|__has_include\w*\s*\(\s*[^<"\s]')
SYSTEM_FOLDERS = ("/usr/local/include", "/usr/include")

real_folder = functools.lru_cache(None)(os.path.realpath)


def real_path(path: str) -> str:
    """By hand, since os.path takes long over the thousands of torch's headers."""
    folder, slash, name = path.rpartition("/")
    return f"{real_folder(folder + slash).rstrip('/')}/{name}"


def is_in_tree(path: str) -> bool:
    return real_path(path).startswith(tuple(folder + "/" for folder in words.OWN))


def is_put_elsewhere(path: str) -> bool:
    """Whether a step has put it outside the work folder. What OS packages bring is not meant."""
    return not real_path(path).startswith((words.WORK + "/", "/usr/include/", "/usr/lib/")) and is_new(path)


@functools.lru_cache(None)
def listing(folder: str) -> FrozenSet[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()


def names_of(files: Iterable[str], search_path: List[str]) -> Set[str]:
    """Each name by which one of the files may have been included."""
    starts = {os.path.join(spelling, "") for it in search_path for spelling in (it, os.path.abspath(it))}
    names = set()
    for file in files:
        spellings = {file, os.path.abspath(file)}
        known = {path[len(start) :] for path in spellings for start in starts if path.startswith(start)}
        if not known or file.startswith(SYSTEM_FOLDERS):
            # It came from one of the compiler's own folders, which could be any above it.
            parts = file.strip("/").split("/")
            known.update("/".join(parts[depth:]) for depth in range(len(parts)))
        names.update(known)
    return names


def hits(names: Dict[str, List[str]], folders: List[str]) -> Iterator[str]:
    tops = {folder: folder.partition("/")[0] for folder in names}
    for start in folders:
        reachable = listing(start) | {"", ".", ".."}
        for folder in [folder for folder, top in tops.items() if top in reachable]:
            inside = os.path.join(start, folder, "")
            present = listing(inside)
            yield from [inside + file for file in names[folder] if file in present]


@functools.lru_cache(None)
def stamped(file: str) -> str:
    return file + stamp(real_path(file))


def signature(inputs: Inputs, search_path: List[str]) -> str:
    # A quoted include is looked for beside its file first.
    folders = [*inputs["own_folders"], *search_path, *SYSTEM_FOLDERS]
    state = [*map(stamped, inputs["files"]), *hits(inputs["names"], folders)]
    return hashlib.sha256(os.fsencode("\0".join(state))).hexdigest()[:32]


def note_inputs(texts: Dict[str, bytes], search_path: List[str], more: Iterable[Inputs] = ()) -> Optional[Inputs]:
    """`texts` are the files read, and `more` the inputs of precompiled headers. None if they cannot be told."""
    own = [file for file in texts if is_in_tree(file) or is_put_elsewhere(file)]
    if any(HIDDEN_INPUT.search(texts[file]) for file in own):
        return None
    files, names = set(texts), names_of(texts, search_path)
    probing = (text for text in texts.values() if b"__has_include" in text)
    names.update(os.fsdecode(name) for text in probing for name in PROBE.findall(text))
    found: Dict[str, Set[str]] = {}
    for folder, name in map(os.path.split, names):
        found.setdefault(folder, set()).add(name)
    for other in more:
        files.update(other["files"])
        for folder, inside in other["names"].items():
            found.setdefault(folder, set()).update(inside)
    by_folder = {folder: sorted(found[folder]) for folder in sorted(found)}
    own_folders = sorted({os.path.dirname(file) or "." for file in own} | ({"."} if own else set()))
    inputs: Inputs = {"files": sorted(files), "names": by_folder, "own_folders": own_folders}
    return {**inputs, "signature": signature(inputs, search_path)}


def may_be_precompiled(included: Iterable[str], texts: Dict[str, bytes], search_path: List[str]) -> bool:
    """Whether the project has precompiled one of its includes. Compilers take that unasked, and do not list it."""
    own = [file for file in texts if is_in_tree(file)]
    names = {*included, *(os.fsdecode(name) for file in own for name in INCLUDE.findall(texts[file]))}
    folders = {".", *map(os.path.dirname, own), *search_path}
    places = (os.path.split(os.path.join(folder, name)) for folder in folders for name in names)
    return any(not listing(folder or ".").isdisjoint((name + ".gch", name + ".pch")) for folder, name in places)


def still_hold(inputs: Inputs, search_path: List[str]) -> bool:
    return bool(signature(inputs, search_path) == inputs["signature"])
