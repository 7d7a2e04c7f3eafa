"""build_requirements.py FOLDER

Print, as JSON, the build requirements of the project there that the toolchain lacks.

setup.py is read, not run.
"""

import ast
import configparser
import contextlib
import importlib
import json
import sys
from pathlib import Path
from typing import Any, List, Optional

# The toolchain's own are used whatever a project asks for, and the hook turns ninja off.
NEVER_FETCHED = {
    "torch",
    "torchvision",
    "torchaudio",
    "triton",
    "numpy",
    "oldest-supported-numpy",
    "ninja",
    "pip",
}


def first_module(*names: str) -> Any:
    """Each Python and pip has another part of these."""
    for name in names:
        with contextlib.suppress(ImportError):
            return importlib.import_module(name)
    raise ImportError(names[0])


def in_pyproject(text: str) -> List[str]:
    toml = first_module("tomllib", "pip._vendor.tomli", "pip._vendor.toml", "pip._vendor.pytoml")
    return list(toml.loads(text)["build-system"]["requires"])


def in_setup_cfg(text: str) -> List[str]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return parser["options"]["setup_requires"].splitlines()


def in_setup_py(text: str) -> List[str]:
    nodes = list(ast.walk(ast.parse(text)))
    values = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            names = [target.id for target in node.targets if isinstance(target, ast.Name)]
            values.update(dict.fromkeys(names, node.value))
    given = next(
        node.value
        for node in nodes
        if isinstance(node, ast.keyword) and node.arg == "setup_requires"
    )
    listed = ast.literal_eval(values[given.id] if isinstance(given, ast.Name) else given)
    return listed.splitlines() if isinstance(listed, str) else list(listed)


def installed_version(name: str) -> Optional[str]:
    with contextlib.suppress(Exception):
        if sys.version_info >= (3, 8):  # noqa: UP036
            return str(first_module("importlib.metadata").version(name))
        return str(first_module("pkg_resources").get_distribution(name).version)
    return None


def is_lacking(text: str) -> bool:
    packaging = first_module("pip._vendor.packaging.requirements", "packaging.requirements")
    requirement = packaging.Requirement(text)
    if requirement.name.lower() in NEVER_FETCHED:
        return False
    if requirement.marker and not requirement.marker.evaluate():
        return False
    version = installed_version(requirement.name)
    return version is None or not requirement.specifier.contains(version, prereleases=True)


def main(folder: Path) -> None:
    lacking = set()
    for name, read in (
        ("pyproject.toml", in_pyproject),
        ("setup.cfg", in_setup_cfg),
        ("setup.py", in_setup_py),
    ):
        # What is absent or cannot be read states nothing; if it is broken, the build says so.
        with contextlib.suppress(Exception):
            for text in read((folder / name).read_text(encoding="utf-8-sig", errors="replace")):
                with contextlib.suppress(Exception):
                    if is_lacking(text):
                        lacking.add(text.strip())
    print(json.dumps(sorted(lacking)))


main(Path(sys.argv[1]))
