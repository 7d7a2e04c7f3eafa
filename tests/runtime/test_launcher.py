"""The launcher as a program, in front of g++."""

import json
import os
import sys
from pathlib import Path

from support import CACHE, RUNTIME, TREE, WORK, InTree, output_of, plan, write


def launcher(*args):
    return output_of(sys.executable, "-I", "-S", str(RUNTIME / "launcher"), *args)


def records():
    return sorted((WORK / "calls").iterdir())


class Launcher(InTree):
    def test_a_replay_prints_a_record_with_the_keys_of_the_first(self):
        write("a.cpp", "#ifdef FIXED\n#warning fixed\n#endif\n")
        plan()
        launcher("g++", "-c", "a.cpp")
        first = json.loads(records()[0].read_text())
        keys = "command folder env source hip place_in_pool headers output status way inputs seconds cuda"
        self.assertEqual(list(first), keys.split())
        self.assertEqual(
            [first[key] for key in ("folder", "source", "output")], [str(TREE), "a.cpp", ""]
        )

        plan(leading_flags=["-DFIXED"])
        again = json.loads(launcher("--replay", str(records()[0])))
        self.assertEqual((list(again), again["command"]), (list(first), first["command"]))
        self.assertIn("#warning fixed", again["output"])

    def test_the_cache_gives_back_the_file_that_was_asked_for(self):
        plan(cache=str(CACHE))
        write("a.cpp", "int a;")
        for spelling in ("-o b.o", "-ob.o", "--output=b.o"):
            with self.subTest(spelling):
                write("a.o", "another object")
                launcher("g++", "-c", "a.cpp", *spelling.split())
                compiled = Path("b.o").read_bytes()
                os.remove("b.o")
                launcher("g++", "-c", "a.cpp", *spelling.split())
                self.assertEqual(json.loads(records()[-1].read_text())["way"], "reused")
                self.assertEqual(Path("b.o").read_bytes(), compiled)
