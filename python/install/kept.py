"""The packages that an installation must leave alone.

kept.py stamps NAME...: print, as JSON, a digest of each package's files and of where Python finds
    its modules.
kept.py origins MODULE...: print, as JSON, where Python finds each module.
"""

import hashlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Dict, Iterable, Optional, Set, Tuple

from distributions import Distribution, by_name, real_folder, resolved

Module = Tuple[str, ...]


def module_of(file: Path, site: Path) -> Optional[Module]:
    """The parts of the name under which Python would import the file."""
    if file.suffix not in (".py", ".pyc", ".so") or file.parts[: len(site.parts)] != site.parts:
        return None
    parts = (*file.parts[len(site.parts) : -1], file.name.partition(".")[0])
    if "__pycache__" in parts or not all(part.isidentifier() for part in parts):
        return None
    return parts[:-1] if parts[-1] == "__init__" else parts


def origins(modules: Iterable[str]) -> Dict[str, Optional[str]]:
    """Nothing is imported."""
    found: Dict[str, Optional[str]] = dict.fromkeys(modules)
    for module in found:
        spec = None if module == "__main__" else importlib.util.find_spec(module)
        if spec and spec.has_location and spec.origin:
            found[module] = os.path.realpath(spec.origin)
    return found


class Kept:
    def __init__(self, distribution: Distribution) -> None:
        self.name = distribution.name
        self.site = distribution.site
        self.files = set(distribution.files())
        self.real_files = set(map(resolved, self.files))
        named = {module_of(file, self.site) or () for file in self.files}
        # A package may list no files: one that is editable, or that an OS has installed.
        named.update((top,) for top in distribution.top_levels())
        own_name = self.name.replace("-", "_")
        if (self.site / own_name / "__init__.py").exists():
            named.add((own_name,))
        self.modules = {module[:length] for module in named for length in range(1, len(module) + 1)}
        self.top_levels = sorted(module[0] for module in self.modules if len(module) == 1)
        self.scripts = set(distribution.scripts())
        self.scripts.update(
            it.name for it in self.files if it.parent.name == "bin" and self.site not in it.parents
        )
        # Any other folder is a namespace, which packages may share.
        self.packages: Set[Module] = {
            it for it in self.modules if self.site.joinpath(*it, "__init__.py").exists()
        }
        self.real_folders = {real_folder(self.site.joinpath(*it)) for it in self.packages}

    def harm_of(self, file: Path, site: Path, scripts: Path) -> Optional[str]:
        """What a new file would do to this package.

        `site` and `scripts` are the folders that pip installs to.
        """
        if file in self.real_files:
            return "overwrite"
        is_its_script = file.parent == scripts and file.name in self.scripts
        if is_its_script or module_of(file, site) in self.modules:
            return "shadow"
        inside = file.relative_to(site).parts if site in file.parents else ()
        has_its_name = any(inside[:length] in self.packages for length in range(1, len(inside)))
        if has_its_name or real_folder(file.parent) in self.real_folders:
            return "intrude"
        return None

    def stamp(self) -> str:
        def state(file: Path) -> object:
            return os.path.lexists(file) and (file.lstat().st_size, file.lstat().st_mtime_ns)

        files = [
            (str(file), state(file))
            for file in sorted(self.files, key=str)
            if file.suffix != ".pyc"
        ]
        return hashlib.sha256(ascii([files, origins(self.top_levels)]).encode()).hexdigest()


def kept_among(names: Iterable[str]) -> Dict[str, Kept]:
    installed = by_name(sys.path)
    return {name: Kept(installed[name]) for name in names if name in installed}


if __name__ == "__main__":
    question, *asked = sys.argv[1:]
    if question == "origins":
        print(json.dumps(origins(asked)))
    else:
        print(json.dumps({name: kept.stamp() for name, kept in kept_among(asked).items()}))
