"""Wherever a project lies, the launcher's object is that of a plain g++, whatever it has cached."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from support import CACHE, ENV, PROJECT, RUNTIME, TOOLCHAIN, WORK, InTree, output_of, plan, write

FLAGS = ["-Iearly", "-Ilate", "-c", "src/a.cpp"]
USES_SIZE = '#include "size.h"\nint size = SIZE;\n'
ASKS = '#if __has_include("local.h")\nint has_local;\n#endif\n'
# g++, and then what the user does before the launcher has looked at the files.
COMPILER = '#!/bin/sh\ng++ "$@" && if [ -e meanwhile ]; then sh meanwhile && rm meanwhile; fi\n'


def size(path, number):
    os.utime(write(path, f"#define SIZE {number}\n"), (1, 1))


def shell(script):
    output_of("sh", "-ec", script)


class Project(InTree):
    def setUp(self):
        super().setUp()
        plan(cache=str(CACHE))
        os.chdir(PROJECT)
        write(TOOLCHAIN / "g++", COMPILER).chmod(0o755)
        write("src/a.cpp", USES_SIZE)
        size("late/size.h", 1)
        self.compiler, self.flags, self.env = str(TOOLCHAIN / "g++"), list(FLAGS), dict(ENV)

    def launch(self):
        """Returns how the launcher came by the object."""
        launcher = [sys.executable, "-I", "-S", str(RUNTIME / "launcher")]
        output_of(*launcher, self.compiler, *self.flags, "-o", "ours.o", env=self.env)
        return json.loads(max((WORK / "calls").iterdir()).read_text())["way"]

    def assert_current(self, before):
        self.launch()
        output_of(self.compiler, *self.flags, "-o", "plain.o", env=self.env)
        self.assertEqual(Path("ours.o").read_bytes(), Path("plain.o").read_bytes())
        self.assertNotEqual(Path("ours.o").read_bytes(), before)

    def assert_noticed(self, change, is_cached=True):
        self.launch()
        self.assertEqual(self.launch(), "reused" if is_cached else "compiled")
        before = Path("ours.o").read_bytes()
        change()
        self.assert_current(before)

    def assert_noticed_during_compile(self, script):
        shutil.rmtree(CACHE)
        CACHE.mkdir()
        write("meanwhile", script)
        self.launch()
        self.assertFalse(os.path.exists("meanwhile"))
        self.assert_current(Path("ours.o").read_bytes())

    def test_a_header_is_restored_with_the_same_size_and_time(self):
        self.assert_noticed(lambda: size("late/size.h", 2))

    def test_a_header_appears_in_a_new_folder_and_beside_the_source(self):
        self.assert_noticed(lambda: size("early/size.h", 2))
        self.assert_noticed(lambda: size("src/size.h", 3))

    def test_a_header_appears_beside_one_in_a_subfolder(self):
        write("src/a.cpp", "#include <deep/er/it.h>\n")
        write("late/deep/er/it.h", USES_SIZE + ASKS)
        self.assert_noticed(lambda: size("late/deep/er/size.h", 2))
        self.assert_noticed(lambda: write("late/deep/er/local.h"))

    def test_a_header_appears_for_a_forced_include_or_on_cpath(self):
        write("src/a.cpp", "int size = SIZE;\n" + ASKS)
        self.flags += ["-include", "size.h"]
        self.env["CPATH"] = str(PROJECT / "more")
        self.assert_noticed(lambda: size("size.h", 2))
        self.assert_noticed(lambda: write("more/local.h"))

    def test_a_precompiled_header_appears(self):
        size("other.h", 2)
        self.assert_noticed(lambda: shell("g++ -xc++-header other.h -o late/size.h.gch"))

    def test_a_link_leads_elsewhere(self):
        for number, name in enumerate(("a/size.h", "b/size.h", "c.h"), 2):
            size(name, number)
        for flag in ("-I", "-isystem"):
            with self.subTest(flag):
                self.flags = [flag, str(PROJECT / "current"), "-c", "src/a.cpp"]
                shell("ln -sfn a current")
                self.assert_noticed(lambda: shell("ln -sfn b current"))
                self.assert_noticed(lambda: shell("mv b/size.h kept.h; ln -s ../c.h b/size.h"))
                self.assert_noticed(lambda: shell("ln -sf ../kept.h b/size.h"))
                shell("mv kept.h b/size.h")

    def test_an_embedded_file_changes(self):
        for source, flags in [
            (r'asm(".incbin \"data\"");', []),
            (r'asm(".INCBIN \"data\"");', []),
            ("asm(EMBED);", [r'-DEMBED=".incbin \"data\""']),
        ]:
            with self.subTest(source):
                write("src/a.cpp", source)
                write("data", "1")
                self.flags = FLAGS + flags
                self.assert_noticed(lambda: write("data", "2"), is_cached=False)

    def test_flags_that_the_launcher_does_not_see_change(self):
        self.flags = [*FLAGS, "@flags"]
        write("flags", "-Dsize=one")
        self.assert_noticed(lambda: write("flags", "-Dsize=two"), is_cached=False)

        self.flags = ["-Wp,-Ihidden", "-idirafter", "late", "-c", "src/a.cpp"]
        self.assert_noticed(lambda: size("hidden/size.h", 2), is_cached=False)

        self.flags, self.compiler = (
            FLAGS,
            str(write(PROJECT / "cxx", '#!/bin/sh\ng++ $(cat flags) "$@"\n')),
        )
        os.chmod(self.compiler, 0o755)
        self.assert_noticed(lambda: write("flags", "-Dsize=three"), is_cached=False)

    def test_a_file_is_saved_during_the_compile(self):
        write("src/a.cpp", USES_SIZE + ASKS)
        size("a/size.h", 5)
        size("b/size.h", 6)
        for script in [
            "echo '#define SIZE 2' > late/size.h; touch -d @1 late/size.h",
            "echo 'int more;' >> src/a.cpp",
            "touch src/local.h",
            "rm src/local.h",
            "ln -s a early",
            "ln -sfn b early",
            "rm early; mv a early",
        ]:
            with self.subTest(script):
                self.assert_noticed_during_compile(script)

    def test_a_header_that_only_a_macro_names_is_saved_during_the_compile(self):
        write("src/a.cpp", "#include NAME\nint size = SIZE;\n")
        self.flags.append("-DNAME=<size.h>")
        for number, path in enumerate(("late/size.h", "early/size.h"), 2):
            text = shlex.quote(f"#define SIZE {number}")
            self.assert_noticed_during_compile(f"mkdir -p early; echo {text} > {path}")
