"""Install the wheels, and then the other requirements.

src/install/pip.rs has written the folder `install`.
"""

import contextlib
import json
import os
import site
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Dict, Iterable, List, Optional

FOLDER = Path(__file__).resolve().parents[2] / "install"
PLAN = json.loads((FOLDER / "plan.json").read_bytes())
WHEELS = FOLDER / "wheels"
REQUIREMENTS = FOLDER / "requirements.txt"
CONSTRAINTS = FOLDER / "constraints.txt"
LIMITS = FOLDER / "limits.json"
# The trial leaves it, if a requirement's setup.py needs the environment's torch.
NO_ISOLATION = FOLDER / "no-build-isolation"


def allow_only(paths: Iterable[Path], refusal: str) -> None:
    """Says what may change in the environment.

    src/install/pip.rs chooses its hint by the refusal's words.
    """
    folders = [PLAN["destination"]["folders"][key] for key in ("purelib", "platlib", "scripts")]
    folders += map(os.path.realpath, [*site.getsitepackages(), site.getusersitepackages()])
    LIMITS.write_text(
        json.dumps({"folders": folders, "paths": [str(path) for path in paths], "refusal": refusal})
    )


def pip(python: str, args: List[str], env: Dict[str, str]) -> Optional[str]:
    """Shows what pip says, and returns that if it failed."""
    command = [python, str(Path(__file__).with_name("confined_pip.py")), str(LIMITS), "install"]
    command += ["--disable-pip-version-check", "--no-input", *args]
    env = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore", **env}
    said = []
    # Relative paths in pip's settings begin at the user's folder.
    with subprocess.Popen(
        command,
        cwd=PLAN["folder"],
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as child:
        for line in child.stdout or ():
            print(line, end="", flush=True)
            said.append(line)
    return "".join(said) if child.returncode else None


def install_wheels(python: str, env: Dict[str, str]) -> Optional[str]:
    """By name, so that pip does not note a temporary path as their origin."""
    pins = [f"{wheel['name']}=={wheel['version']}" for wheel in PLAN["wheels"]]
    only_ours = {
        **env,
        "PIP_FIND_LINKS": WHEELS.as_uri(),
        "PIP_CONSTRAINT": os.devnull,
        "PIP_REQUIREMENT": os.devnull,
    }
    args = ["--force-reinstall", "--no-deps", "--no-index", "--only-binary", ":all:", *pins]
    return pip(python, args, only_ours) if pins else None


def install_requirements(python: str, env: Dict[str, str]) -> Optional[str]:
    if not REQUIREMENTS.stat().st_size:
        return None
    isolation = ["--no-build-isolation"] if NO_ISOLATION.exists() else []
    return pip(python, ["-c", str(CONSTRAINTS), "-r", str(REQUIREMENTS), *isolation], env)


def beat(heartbeat: str) -> None:
    """Should pip outlive dcuforge, the next installation must not take its work for the user's."""
    with contextlib.suppress(OSError):
        while True:
            os.utime(heartbeat)
            time.sleep(0.1)


def main(heartbeat: str) -> bool:
    threading.Thread(target=beat, args=[heartbeat], daemon=True).start()
    env = {"PIP_USER": str(int(PLAN["destination"]["is_user"]))}
    return (
        install_wheels(sys.executable, env) is None
        and install_requirements(sys.executable, env) is None
    )


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
