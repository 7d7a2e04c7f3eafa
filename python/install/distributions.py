"""The packages in Python's folders, and their files. Python 3.7 has no importlib.metadata."""

import csv
import functools
import importlib.util
import itertools
import os
import re
from pathlib import Path
from typing import Dict, Iterable, Iterator, List, NamedTuple, Set

ENDINGS = (".dist-info", ".egg-info", ".egg", ".egg-link")


def lines_of(path: Path) -> List[str]:
    return path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []


def files_under(path: Path) -> Iterator[Path]:
    if path.is_symlink() or not path.is_dir():
        yield path
        return
    for folder, _, names in os.walk(path):
        yield from (Path(folder, name) for name in names)


@functools.lru_cache(maxsize=None)
def real_folder(folder: Path) -> Path:
    return Path(os.path.realpath(folder))


def resolved(file: Path) -> Path:
    """pip writes through a link to a folder, and replaces a link to a file."""
    return real_folder(file.parent) / file.name


def is_writable(folder: str) -> bool:
    """Or whether it can be made."""
    existing = next(it for it in (Path(folder), *Path(folder).parents) if os.path.exists(it))
    return os.access(existing, os.W_OK | os.X_OK)


def with_bytecode(files: Iterable[Path]) -> Iterator[Path]:
    for file in files:
        yield file
        if file.suffix == ".py":
            yield Path(importlib.util.cache_from_source(str(file)))


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Distribution(NamedTuple):
    name: str
    # What tells pip of it. Its folder is a real path.
    path: Path

    @property
    def site(self) -> Path:
        return self.path.parent

    def about(self) -> Path:
        """The folder of its metadata."""
        if self.path.suffix == ".egg-link":
            checkout = [str(self.site / line) for line in lines_of(self.path)[:1]]
            for it in distributions_in(checkout):
                if it.name == self.name and it.path != self.path:
                    return it.path
        return self.path / "EGG-INFO" if self.path.suffix == ".egg" else self.path

    def fields(self, key: str) -> List[str]:
        about = self.about()
        lines = lines_of(about / "METADATA") or lines_of(about / "PKG-INFO") or lines_of(about)
        return [
            line.partition(":")[2].strip()
            for line in itertools.takewhile(bool, lines)
            if line.startswith(key)
        ]

    def version(self) -> str:
        return next(iter(self.fields("Version:")), "")

    def requirements(self) -> Set[str]:
        """Their names, whatever their markers say."""
        lines = self.fields("Requires-Dist:") + lines_of(self.about() / "requires.txt")
        return {normalized(name) for line in lines for name in re.findall(r"^[\w.-]+", line)}

    def top_levels(self) -> List[str]:
        return [line for line in lines_of(self.about() / "top_level.txt") if line.isidentifier()]

    def scripts(self) -> List[str]:
        """The names of those that its entry points and its setup.py have asked for."""
        names = [it.name for it in self.about().glob("scripts/*")]
        section = ""
        for line in lines_of(self.about() / "entry_points.txt"):
            if line.startswith("["):
                section = line.strip()
            elif section in ("[console_scripts]", "[gui_scripts]") and "=" in line:
                names.append(line.partition("=")[0].strip())
        return names

    def listed_files(self) -> List[Path]:
        listed = [self.site / row[0] for row in csv.reader(lines_of(self.path / "RECORD")) if row]
        listed += [self.path / line for line in lines_of(self.path / "installed-files.txt")]
        return [Path(os.path.normpath(path)) for path in listed]

    def files(self) -> Iterator[Path]:
        """All that pip would remove, but for bytecode that no list has."""
        paths = self.listed_files()
        if not paths and self.path.suffix != ".egg-link":
            paths = [
                self.site / (top + ending) for top in self.top_levels() for ending in ("", ".py")
            ]
            paths = [path for path in paths if path.exists()]
        return (file for path in [self.path, *paths] for file in files_under(path))

    def is_whole(self) -> bool:
        """pip writes INSTALLER last, and moves an old release away piece by piece."""
        if self.path.suffix == ".dist-info" and not (self.path / "INSTALLER").exists():
            return False
        return all(os.path.lexists(file) for file in self.listed_files() if file.suffix != ".pyc")


def distributions_in(folders: Iterable[str]) -> List[Distribution]:
    real = dict.fromkeys(os.path.realpath(folder) for folder in folders if os.path.isdir(folder))
    found = []
    for folder in real:
        for entry in sorted(Path(folder).iterdir()):
            if entry.suffix in ENDINGS and not entry.name.startswith("~"):
                found.append(Distribution(name_of(entry), entry))
    return found


def name_of(entry: Path) -> str:
    if entry.suffix == ".egg-link":
        return normalized(entry.stem)
    return normalized(re.split(r"-(?=\d)", entry.stem)[0])


def by_name(folders: Iterable[str]) -> Dict[str, Distribution]:
    """Of two with one name, the first is the one that Python imports."""
    return {it.name: it for it in reversed(distributions_in(folders)) if it.version()}


def versions_in(folders: Iterable[str]) -> Dict[str, str]:
    return {name: it.version() for name, it in by_name(folders).items()}


def with_requirements(names: Iterable[str], known: Dict[str, Distribution]) -> Set[str]:
    """The names, what those require, and so on."""
    found = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending.extend(known[name].requirements() if name in known else ())
    return found
