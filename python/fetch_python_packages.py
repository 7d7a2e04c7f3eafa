"""fetch_python_packages.py FOLDER ARGUMENT...

Leave wheels of what `pip install ARGUMENT...` adds in FOLDER.

pip resolves in a throwaway environment that sees the toolchain's packages and cannot change them.
With --ignore-installed first, it takes no notice of them. Each --pin=NAME==VERSION is then a
constraint. Requirements after --wanted are a project's own, and one that has no release for this
Python is left out.
"""

import json
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Dict, List, NoReturn

PROTECTED = ("torch", "numpy")
PIN = "--pin="
# With no versions at all, it is the network that failed.
NO_RELEASE = re.compile(r"satisfies the requirement ([\w.-]+).*\(from versions: (?!none)")


def pip(python: str, *args: str) -> List[str]:
    return [python, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir", *args]


def installed(python: str, *args: str) -> Dict[str, str]:
    listing = json.loads(subprocess.check_output(pip(python, "list", "--format=json", *args)))
    return {package["name"].lower(): package["version"] for package in listing}


def name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[\s\[@]", requirement)[0]).lower()


def install(python: str, needed: List[str], wanted: List[str]) -> None:
    while needed or wanted:
        command = pip(python, "install", "--no-warn-script-location", *needed, *wanted)
        result = subprocess.run(command, stderr=subprocess.PIPE, errors="replace")
        sys.stderr.write(result.stderr)
        absent = NO_RELEASE.search(result.stderr)
        rest = wanted
        if absent:
            names_it = re.compile(re.escape(absent[1]) + r"(?![\w.-])", re.IGNORECASE)
            rest = [it for it in wanted if not names_it.match(it)]
        if rest == wanted:
            return result.check_returncode()
        wanted = rest


def fetch_all(folder: Path, arguments: List[str]) -> None:
    pins = [it for it in arguments if it.startswith(PIN)]
    with tempfile.NamedTemporaryFile("w") as constraints:
        print(*(pin[len(PIN) :] for pin in pins), sep="\n", file=constraints, flush=True)
        command = pip(
            sys.executable, "wheel", "--wheel-dir", str(folder), "--constraint", constraints.name
        )
        subprocess.check_call([*command, *(it for it in arguments if it not in pins)])


def refuse_to_replace(name: str, needed: str) -> NoReturn:
    sys.exit(f"these packages need {needed}, and the toolchain's {name} is never replaced")


def fetch_lacking(folder: Path, arguments: List[str], scratch: str) -> None:
    venv.create(scratch, symlinks=True)
    python = str(Path(scratch, "bin/python"))
    site = next(Path(scratch).glob("lib/python*/site-packages"))
    (site / "toolchain.pth").write_text("\n".join(sys.path[1:]))
    split = [*arguments, "--wanted"].index("--wanted")
    install(python, arguments[:split], arguments[split + 1 :])
    added = installed(python, "--path", str(site))
    for name in PROTECTED:
        if name in added and name in installed(sys.executable):
            refuse_to_replace(name, f"{name} {added[name]}")
    freeze = pip(python, "freeze", "--all", "--path", str(site))
    frozen = subprocess.check_output(freeze, text=True).splitlines()
    # pip's list has no logins, so an address is asked for again as it was given.
    given = {name_of(it): it for it in arguments if "://" in it}
    frozen = [given.get(name_of(it), it) if " @ " in it else it for it in frozen]
    if frozen:
        wheel = pip(python, "wheel", "--no-deps", "--wheel-dir", str(folder), *frozen)
        subprocess.check_call(wheel)


def main(folder: Path, arguments: List[str]) -> None:
    folder.mkdir(parents=True)
    if arguments[0] == "--ignore-installed":
        fetch_all(folder, arguments[1:])
        for name in PROTECTED:
            if any(folder.glob(name + "-*")):
                refuse_to_replace(name, f"a {name} of their own")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            fetch_lacking(folder, arguments, scratch)


try:
    main(Path(sys.argv[1]), sys.argv[2:])
except subprocess.CalledProcessError as error:
    sys.exit(error.returncode)
