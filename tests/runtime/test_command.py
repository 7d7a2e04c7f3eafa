"""The parts of a user's command that need no torch."""

import os

from support import TOOLCHAIN, InTree, dcuforge_ninja, mirror, write

# As torch 2.1 writes it, with fewer flags.
NINJA = """ninja_required_version = 1.3
cxx = c++

cflags = -DPRICE=$$5
post_cflags =
ldflags = -shared

rule compile
  command = $cxx -MMD -MF $out.d $cflags -c $in -o $out $post_cflags
  depfile = $out.d

rule link
  command = $cxx $in $ldflags -o $out

build my$ op.o: compile SOURCE
build op.so: link my$ op.o
"""


class Ninja(InTree):
    def build(self, text):
        source = write("my op.cpp", text).resolve()
        write("build.ninja", NINJA.replace("SOURCE", str(source).replace(" ", "$ ")))
        os.environ["MAX_JOBS"] = "2"
        self.addCleanup(os.environ.pop, "MAX_JOBS", None)
        dcuforge_ninja.build(".", False, "Error building extension 'op'")
        return os.stat("op.so").st_ino

    def test_a_library_is_replaced_only_if_it_has_changed(self):
        first = self.build("int one = 1;")
        self.assertEqual(self.build("int one = 1;"), first)
        self.assertNotEqual(self.build("int one = 2;"), first)

    def test_a_failure_has_the_command_and_its_messages(self):
        with self.assertRaisesRegex(
            RuntimeError, r"(?s)'op': c\+\+ +-DPRICE=\$5 -c '.*/my op.cpp'.*error: .*lenght"
        ):
            self.build("int one = lenght;")


class Mirror(InTree):
    def test_it_has_the_users_headers_and_the_command_leads_to_them(self):
        write(
            "src/a.cu",
            '\ufeff#include "near.h"\r\n#if 0\n # include <far.cuh>\n#endif\n#include <theirs.h>\n',
        )
        write("src/near.h", '#include "../up.inl"\n#include "near.h"\n')
        for name in ("up.inl", "include/far.cuh", "include/unused.h", TOOLCHAIN / "theirs.h"):
            write(name)
        copy = mirror.Mirror(
            ["hipcc", "-I", "include", f"-I{TOOLCHAIN}", "-c", "src/a.cu"], [str(TOOLCHAIN)]
        )
        with copy.turn():
            copy.fill()
            here = copy.inside(".")
            files = [
                os.path.join(folder, name)
                for folder, _, names in os.walk(copy.root)
                for name in names
            ]
            names = sorted(os.path.relpath(file, here) for file in files)
            self.assertEqual(names, ["include/far.cuh", "src/a.cu", "src/near.h", "up.inl"])
            command = copy.command_for_copy()
        self.assertEqual(
            command[:5],
            ["hipcc", f"-I{here}/include", f"-I{TOOLCHAIN}", "-c", f"{here}/src/a.cu.hip"],
        )
        self.assertEqual(
            copy.as_users(f"{command[4]}:3: error"), f"{os.getcwd()}/src/a.cu:3: error"
        )
