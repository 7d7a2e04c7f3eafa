"""The parts of a user's command that need no torch."""

import os

from support import InTree, dcuforge_ninja, write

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
