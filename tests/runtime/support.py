"""A work folder as a sandbox has it. runtime/ finds that folder by its own place, so the tests import a copy."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRATCH = Path(tempfile.mkdtemp(prefix="dcuforge-test-")).resolve()
atexit.register(shutil.rmtree, SCRATCH)
WORK = SCRATCH / "work"
RUNTIME = WORK / "runtime"
TREE = WORK / "tree"
# Like a toolchain's headers and the cache, these lie outside the work folder.
TOOLCHAIN = SCRATCH / "toolchain"
CACHE = SCRATCH / "cache"
# That of a user's command.
PROJECT = SCRATCH / "project"

CHECKOUT = Path(__file__).resolve().parents[2]
shutil.copytree(CHECKOUT / "python", RUNTIME)
subprocess.check_call(["cp", "-r", f"{CHECKOUT}/runtime/.", str(RUNTIME)])
sys.path[:0] = [str(RUNTIME / "launcher"), str(RUNTIME / "hook"), str(CHECKOUT / "cuda-layer")]

import bitstream  # noqa: E402
import compilation  # noqa: E402
import dcuforge_ninja  # noqa: E402
import dcuforge_plan  # noqa: E402
import fixes  # noqa: E402
import head  # noqa: E402
import inputs  # noqa: E402
import mirror  # noqa: E402
import pybind  # noqa: E402
import stamps  # noqa: E402
import store  # noqa: E402
import words  # noqa: E402

__all__ = [
    "bitstream",
    "pybind",
    "compilation",
    "dcuforge_ninja",
    "dcuforge_plan",
    "fixes",
    "head",
    "inputs",
    "mirror",
    "store",
    "words",
]

ENV = {"PATH": os.environ["PATH"]}
GFX906 = {"id": "gfx906:xnack-", "name": "gfx906", "lanes": 64}
# tests/cli/runtime.rs holds the loader to the keys that Rust writes.
EMPTY_PLAN = {
    "tree": str(TREE),
    "python": sys.executable,
    "python_prefix": sys.base_prefix,
    "root": str(TOOLCHAIN),
    "shadow": str(WORK / "shadow"),
    "archive": False,
    "root_variables": {},
    "takes_cuid": False,
    "overlays": [],
    "leading_flags": [],
    "hidden_includes": [],
    "flags": [],
    "edits": [],
    "translated": [],
    "untranslated": [],
    "targets": [],
    "histories": {},
    "env": {},
    "jobs": 1,
    "mounted": [],
    "cache": None,
    "shared_cache": None,
    "fills_shared_cache": False,
    "cache_bytes": 0,
    "toolchain": "test",
    "host_clang": None,
    "torch_first": False,
    "cuda_layer": None,
}
NO_CHANGE = {
    "name": None,
    "compiler": "all",
    "link": False,
    "add": [],
    "drop": [],
    "drop-with-value": [],
    "replace": {},
}


def write(path, text=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def plan(**keys):
    """Writes plan.json, and returns what the loader makes of it."""
    write(WORK / "plan.json", json.dumps({**EMPTY_PLAN, **keys}))
    return dcuforge_plan.load()


def output_of(*command, env=ENV, stdin=""):
    result = subprocess.run(command, env=env, input=stdin, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, f"{command} failed:\n{result.stderr}"
    return result.stdout


def forget_files():
    """A launcher lives for one compile, so it looks at each file once."""
    inputs.forget_files()
    stamps.status_of.cache_clear()


class InTree(unittest.TestCase):
    """Each test starts in an empty tree."""

    def setUp(self):
        for folder in (TREE, TOOLCHAIN, CACHE, PROJECT, WORK / "calls"):
            folder.mkdir()
            self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(TREE)
        plan()
        forget_files()
