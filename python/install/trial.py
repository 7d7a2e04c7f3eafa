"""Install in a virtual environment that sees the user's, and write the changes to trial.json."""

import json
import os
import site
import subprocess
import sys
from itertools import chain
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Set

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "run"))

import pip_steps
from distributions import (
    Distribution,
    by_name,
    distributions_in,
    files_under,
    resolved,
    with_bytecode,
    with_requirements,
)
from editable import write_editable
from environment import create_overlay
from kept import Kept, kept_among, origins

PLAN = pip_steps.PLAN
OVERLAY = Path(os.path.realpath(pip_steps.FOLDER / "overlay"))
# Whatever the user's settings say, the trial must stay in the overlay.
CONFINED = {
    "PIP_USER": "0",
    "PYTHONNOUSERSITE": "1",
    "PIP_SRC": str(pip_steps.FOLDER / "clones"),
    # Many a setup.py calls pip.
    "PATH": f"{OVERLAY / 'bin'}:{os.environ['PATH']}",
    # Where bytecode goes is known without making it.
    "PIP_COMPILE": "0",
}
DESTINATION = {key: Path(folder) for key, folder in PLAN["destination"]["folders"].items()}
SITES = {DESTINATION["purelib"], DESTINATION["platlib"]}

# For each file, the package that it belongs to, if that is known.
Files = Dict[Path, Optional[str]]


def gather_wheels() -> None:
    pip_steps.WHEELS.mkdir()
    for wheel in PLAN["wheels"]:
        path = Path(wheel["path"])
        if wheel["editable"]:
            write_editable(path, pip_steps.WHEELS / path.name, **wheel["editable"])
        else:
            (pip_steps.WHEELS / path.name).symlink_to(path)


def confine_builds(packages: Path) -> None:
    """A setup.py may patch the packages that it finds."""
    pip_steps.allow_only([], "a requirement's build tried to change")
    (packages / "dcuforge_limits.py").symlink_to(Path(__file__).with_name("confined_pip.py"))
    (packages / "dcuforge-limits.pth").write_text(
        f"import dcuforge_limits as it; it.confine({str(pip_steps.LIMITS)!a})"
    )


def prepare_overlay() -> Path:
    """Returns the folder of its packages."""
    packages = create_overlay(OVERLAY)
    # As in a virtual environment, the folders that new .pth files name come before those of the
    # base.
    next(packages.glob("*.pth")).rename(packages / "~environment.pth")
    (OVERLAY / "pip.conf").symlink_to(Path(sys.prefix, "pip.conf"))
    confine_builds(packages)
    return packages


def install(python: str) -> bool:
    if pip_steps.install_wheels(python, CONFINED) is not None:
        return False
    failure = pip_steps.install_requirements(python, CONFINED)
    if failure and "No module named 'torch'" in failure:
        pip_steps.NO_ISOLATION.touch()
        failure = pip_steps.install_requirements(python, CONFINED)
    return failure is None


def places_of(file: Path, packages: Path) -> List[Path]:
    """Where pip may put what it has put at `file` in the overlay."""
    parts = [
        (packages, SITES),
        (OVERLAY / "bin", {DESTINATION["scripts"]}),
        (OVERLAY / "include/site/python{}.{}".format(*sys.version_info), {DESTINATION["headers"]}),
        (OVERLAY, {DESTINATION["data"]}),
    ]
    for folder, places in parts:
        if folder in file.parents:
            return [resolved(place / file.relative_to(folder)) for place in places]
    return []


def written_files(new: Dict[str, Distribution], at_first: Set[Path], packages: Path) -> Files:
    files: Files = dict.fromkeys(set(files_under(OVERLAY)) - at_first)
    for name, distribution in new.items():
        files.update(dict.fromkeys(with_bytecode(distribution.files()), name))
    return {
        place: name for file, name in sorted(files.items()) for place in places_of(file, packages)
    }


def removed_files(names: Set[str]) -> Files:
    """Those of the old releases.

    pip leaves alone what lies outside a virtual environment, or the user's folder.
    """
    is_confined = PLAN["destination"]["is_user"] or sys.prefix != sys.base_prefix
    everywhere = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        everywhere.append(site.getusersitepackages())
    files: Files = {}
    for old in distributions_in(map(str, SITES) if is_confined else everywhere):
        if old.name in names:
            scripts = [DESTINATION["scripts"] / script for script in old.scripts()]
            for file in with_bytecode([*old.files(), *scripts]):
                files[resolved(file)] = old.name
            files[old.site / "easy-install.pth"] = None
    return files


class Conflict(NamedTuple):
    kept: str
    # "replace", "remove", or one of the answers of Kept.harm_of.
    harm: str
    path: str
    by: Optional[str]


def harm_by_files(kept: Kept, written: Files, removed: Files) -> Iterator[Conflict]:
    for file, name in written.items():
        harms = (kept.harm_of(file, folder, DESTINATION["scripts"]) for folder in SITES)
        harm = next(filter(None, harms), None)
        if harm and file.parent.name != "__pycache__":
            yield Conflict(kept.name, harm, str(file), name)
    lost = kept.real_files.intersection(removed)
    for file in sorted(lost, key=lambda it: (it.suffix == ".pyc", it)):
        yield Conflict(kept.name, "remove", str(file), removed[file])


def harm_by_search_path(kept: Kept, found: Dict[str, Optional[str]]) -> Iterator[Conflict]:
    """A .pth file, as that of an editable install, can lead Python to another folder first."""
    for module, origin in origins(kept.top_levels).items():
        # What a .pth file adds comes after its own folder.
        is_ahead = origin and not SITES.isdisjoint(Path(origin).parents)
        if origin and found[module] != origin and not is_ahead:
            yield Conflict(kept.name, "shadow", found[module] or module, None)


def conflicts(
    kept: Dict[str, Kept], new: Set[str], written: Files, removed: Files
) -> Iterator[Conflict]:
    """The first for each kept package."""
    modules = [module for package in kept.values() for module in package.top_levels]
    program = [str(OVERLAY / "bin/python"), str(Path(__file__).with_name("kept.py"))]
    answer = subprocess.check_output(
        [*program, "origins", *modules], env={**os.environ, **CONFINED}
    )
    found = json.loads(answer.splitlines()[-1])
    for name, package in kept.items():
        if name in new:
            yield Conflict(name, "replace", "", name)
            continue
        harms = chain(harm_by_files(package, written, removed), harm_by_search_path(package, found))
        first = next(harms, None)
        if first:
            yield first


def folders_above(files: Set[Path]) -> Set[Path]:
    """Those in which pip may leave something temporary."""
    roots = {*DESTINATION.values(), *map(Path, site.getsitepackages())}
    parents = {file.parent for file in files}
    above = {folder for parent in parents for folder in parent.parents}
    return parents | {folder for folder in above if not roots.isdisjoint([folder, *folder.parents])}


def modules_at_risk(
    kept: Dict[str, Kept], replaced: Set[str], installed: Dict[str, Distribution]
) -> List[str]:
    """The modules of the kept packages that require one that is replaced.

    pip does not look at such requirements.
    """
    dependents = [
        it for name, it in kept.items() if replaced & with_requirements([name], installed)
    ]
    return sorted(
        {module for it in dependents for module in it.top_levels if not module.startswith("_")}
    )


def pin_versions(new: Dict[str, Distribution]) -> None:
    """The index may get a newer release before the installation asks it."""
    from_index = [it for it in new.values() if it.path.suffix == ".dist-info"]
    from_index = [it for it in from_index if not (it.path / "direct_url.json").exists()]
    with pip_steps.CONSTRAINTS.open("a") as constraints:
        constraints.writelines(
            f"\n{it.name}=={it.version()}" for it in from_index if it.version().count("+") < 2
        )


def main() -> bool:
    installed = by_name(sys.path)
    kept = kept_among(PLAN["kept"])
    stamps = {name: package.stamp() for name, package in kept.items()}
    gather_wheels()
    packages = prepare_overlay()
    at_first = set(files_under(OVERLAY))
    if not install(str(OVERLAY / "bin/python")):
        return False
    new = {it.name: it for it in distributions_in([str(packages)])}
    written = written_files(new, at_first, packages)
    removed = removed_files(set(new))
    files = {*written, *removed}
    folders = folders_above(files)
    before = {name: it.version() for name, it in installed.items() if name in new}
    answer = {
        "changes": [
            {"name": name, "version": it.version(), "replaced": before.get(name)}
            for name, it in new.items()
        ],
        "conflicts": [it._asdict() for it in conflicts(kept, set(new), written, removed)],
        "files": {str(file): removed.get(file) for file in files},
        "folders": [str(folder) for folder in folders],
        "stamps": stamps,
        "modules_at_risk": modules_at_risk(kept, set(before), installed),
    }
    pin_versions(new)
    pip_steps.allow_only(files | folders, "the trial did not show a change to")
    (pip_steps.FOLDER / "trial.json").write_text(json.dumps(answer))
    return True


sys.exit(not main())
