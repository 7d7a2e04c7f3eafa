"""The hook in a Python of its own. tests/cli has what it does to the real torch."""

import os
import sys

from support import ENV, RUNTIME, TOOLCHAIN, InTree, output_of, write


def hooked(program):
    env = {**ENV, "PYTHONPATH": f"{RUNTIME / 'hook'}:{TOOLCHAIN}"}
    return output_of(sys.executable, "-c", program, env=env).split()


class Hook(InTree):
    def test_no_patch_and_no_plan_is_loaded_before_its_module(self):
        loaded = hooked(
            "import sys; "
            "print(*sorted(it for it in sys.modules if it.startswith(('dcuforge', 'json'))))"
        )
        self.assertEqual(loaded, ["dcuforge_image_site", "dcuforge_imports", "dcuforge_listings"])

    def test_urllib_refuses_even_if_the_hook_has_left_the_path(self):
        program = """
import sys
sys.path = [it for it in sys.path if not it.endswith("hook")]
import urllib.request
try:
    urllib.request.HTTPHandler().do_open(None, None)
except urllib.error.URLError as error:
    print(error.reason)
"""
        self.assertEqual(" ".join(hooked(program)), "a build has no network")

    def test_setuptools_fetches_nothing(self):
        program = (
            "import setuptools.dist as dist; "
            "print(dist.Distribution.fetch_build_eggs(None, ['torch']))"
        )
        self.assertEqual(hooked(program), ["[]"])

    def test_every_way_to_list_a_folder_is_sorted(self):
        for name in "qwertzuiopasdfgh":
            write(name)
        ways = (
            "os.listdir(), glob.glob('*'), next(os.walk('.'))[2], "
            "pathlib.Path().glob('*'), pathlib.Path().iterdir()"
        )
        listed = hooked(f"import glob, os, pathlib\nfor names in {ways}: print(*names, sep='')")
        self.assertEqual(listed, ["adefghiopqrstuwz"] * 5)

    def test_the_images_own_sitecustomize_still_runs(self):
        write(TOOLCHAIN / "sitecustomize.py", "print('theirs')")
        self.assertEqual(hooked("print('program')"), ["theirs", "program"])

    def test_no_module_of_the_hook_can_hide_one_of_the_project(self):
        names = [
            name
            for name in os.listdir(RUNTIME / "hook")
            if not name.startswith(("dcuforge_", "__pycache__"))
        ]
        self.assertEqual(names, ["sitecustomize.py"])
