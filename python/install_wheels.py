"""install_wheels.py FOLDER TARGET

Install the folder's wheels apart from the toolchain's own packages.
"""

import os
import runpy
import sys
from pathlib import Path

OPTIONS = [
    "--quiet",
    "--disable-pip-version-check",
    "--no-cache-dir",
    "--no-index",
    "--no-deps",
    "--upgrade",
]

folder, target = sys.argv[1:]
wheels = sorted(map(str, Path(folder).glob("*.whl")))
if wheels:
    os.environ["PIP_ROOT_USER_ACTION"] = "ignore"
    sys.argv[1:] = ["install", *OPTIONS, "--target", target, *wheels]
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
