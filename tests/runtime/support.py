"""A sandbox's root. The hook finds that by its own place, so the tests import a copy."""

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
TOOLCHAIN = SCRATCH / "toolchain"

CHECKOUT = Path(__file__).resolve().parents[2]
shutil.copytree(CHECKOUT / "python", RUNTIME)
sys.path[:0] = [str(RUNTIME / "hook")]

import dcuforge_ninja  # noqa: E402
import dcuforge_plan  # noqa: E402

__all__ = ["dcuforge_ninja", "dcuforge_plan"]

ENV = {"PATH": os.environ["PATH"]}
GFX906 = {"id": "gfx906:xnack-", "name": "gfx906", "lanes": 64}
# tests/cli/runtime.rs compares the loader with the keys that Rust writes.
EMPTY_PLAN = {
    "tree": str(TREE),
    "untranslated": [],
    "targets": [],
    "cache": None,
    "route": None,
    "torch_first": False,
}


def write(path, text=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def plan(**keys):
    """Writes plan.json, and returns what the loader makes of it."""
    write(WORK / "plan.json", json.dumps({**EMPTY_PLAN, **keys}, ensure_ascii=False))
    return dcuforge_plan.load()


def output_of(*command, env=ENV, stdin=""):
    result = subprocess.run(command, env=env, input=stdin, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, f"{command} failed:\n{result.stderr}"
    return result.stdout


class InTree(unittest.TestCase):
    """Each test starts in an empty tree."""

    def setUp(self):
        for folder in (TREE, TOOLCHAIN):
            folder.mkdir()
            self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(TREE)
        plan()
