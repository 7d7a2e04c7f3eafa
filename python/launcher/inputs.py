"""What a compile depended on: the files that it read, and where a search for each would end.

The second is what other caches miss: a header that appears earlier on the include path changes no file that was read.
"""

import functools
import hashlib
import os
import re
from typing import Any, Dict, FrozenSet, Iterable, Iterator, List, Optional, Set

import words
from stamps import is_toolchains, stamp

Inputs = Dict[str, Any]

PROBE = re.compile(rb'__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)')
INCLUDE = re.compile(rb'#\s*include(?:_next)?\s*[<"]([^>"\n]+)')
# What makes a file depend on another that no compiler lists.
HIDDEN_INPUT = re.compile(
    rb'(?i:\.incbin|\.include\b)|#\s*embed|__has_embed|__has_include\w*\s*\(\s*[^<"\s]'
    rb"|#\s*define\s+\w+\s+__has_include\w*\b(?!\s*\()"
)
# Compilers take such a file in place of a header, unasked, and do not list it.
PRECOMPILED = (".gch", ".pch")
SYSTEM_FOLDERS = ("/usr/local/include", "/usr/include")

real_folder = functools.lru_cache(None)(os.path.realpath)


def real_path(path: str) -> str:
    """By hand, since os.path takes long over the thousands of torch's headers."""
    folder, slash, name = path.rpartition("/")
    return f"{real_folder(folder + slash).rstrip('/')}/{name}"


def is_in_tree(path: str) -> bool:
    return real_path(path).startswith(tuple(folder + "/" for folder in words.OWN))


def is_own(path: str) -> bool:
    """Whether it is anything but the toolchain's. A folder's path must end in a slash."""
    return not is_toolchains(real_path(path))


def is_users(path: str) -> bool:
    """As `is_own`, but for the packages and the recipes that were installed for the steps."""
    return is_in_tree(path) or is_own(path) and not real_path(path).startswith(words.WORK + "/")


def names_in(text: bytes) -> Set[str]:
    """Those that it includes or asks for."""
    return set(map(os.fsdecode, [*INCLUDE.findall(text), *PROBE.findall(text)]))


@functools.lru_cache(None)
def listing(folder: str) -> FrozenSet[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()


def names_of(files: Iterable[str], search_path: List[str]) -> Set[str]:
    """Each name by which one of the files may have been included."""
    starts = {
        os.path.join(spelling, "") for it in search_path for spelling in (it, os.path.abspath(it))
    }
    names = set()
    for file in files:
        spellings = {file, os.path.abspath(file)}
        known = {
            path[len(start) :] for path in spellings for start in starts if path.startswith(start)
        }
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


def forget_files() -> None:
    """Each is looked at once, until this says that time has passed."""
    for remembering in (real_folder, listing, stamped):
        remembering.cache_clear()


@functools.lru_cache(None)
def stamped(file: str) -> str:
    real = real_path(file)
    return f"{file}\0{real}\0{stamp(real)}"


def found_in(inputs: Inputs, search_path: List[str]) -> Iterator[str]:
    """All that a search for one of the names could find. A quoted include is looked for beside its file first."""
    return hits(inputs["names"], [*inputs["own_folders"], *search_path, *SYSTEM_FOLDERS])


def described(hit: str) -> str:
    """g++ may list a header by where its links lead, so that no file that was read tells of a change to those."""
    return f"{hit}\0{os.path.realpath(hit)}\0{os.path.isfile(hit)}" if is_own(hit) else hit


def signature(inputs: Inputs, search_path: List[str]) -> str:
    state = [*map(stamped, inputs["files"]), *map(described, found_in(inputs, search_path))]
    return hashlib.sha256(os.fsencode("\0".join(state))).hexdigest()[:32]


def own_files(inputs: Inputs, search_path: List[str]) -> Set[str]:
    """Those that were read, and those that a search could find."""
    return set(
        filter(os.path.isfile, filter(is_own, {*inputs["files"], *found_in(inputs, search_path)}))
    )


def note_inputs(
    texts: Dict[str, bytes],
    search_path: List[str],
    more: Iterable[Inputs] = (),
    forced: Iterable[str] = (),
) -> Optional[Inputs]:
    """None if they cannot be told.

    `texts` are the files read, `more` the inputs of precompiled headers, and `forced` the names after -include.
    """
    own = list(filter(is_own, texts))
    if any(HIDDEN_INPUT.search(texts[file]) for file in own):
        return None
    included = {*forced, *(name for file in own for name in names_in(texts[file]))}
    precompiled = {name + ending for name in included for ending in PRECOMPILED}
    files, names = set(texts), names_of(texts, search_path) | included | precompiled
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
    if any(hit.endswith(PRECOMPILED) for hit in found_in(inputs, search_path)):
        return None
    return {**inputs, "signature": signature(inputs, search_path)}


def still_hold(inputs: Inputs, search_path: List[str]) -> bool:
    return bool(signature(inputs, search_path) == inputs["signature"])
