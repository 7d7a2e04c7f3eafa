"""A compile's inputs must stop holding whenever g++ would read something else."""

import os
import shutil

from support import ENV, TOOLCHAIN, InTree, compilation, forget_files, inputs, output_of, write

EARLY, LATE = TOOLCHAIN / "early", TOOLCHAIN / "late"
FLAGS = ["-Iinclude", f"-I{EARLY}", f"-I{LATE}", "src/a.cpp"]


class Inputs(InTree):
    def note(self, source):
        write("src/a.cpp", source)
        forget_files()
        self.call = compilation.Compilation([shutil.which("g++"), "-c", *FLAGS], ENV)
        outcome = self.call.run()
        self.assertEqual(outcome.status, 0, outcome.messages)
        texts = {file: compilation.read_bytes(file) for file in outcome.headers}
        return inputs.note_inputs(texts, self.call.search_path())

    def holds(self, noted):
        forget_files()
        return inputs.still_hold(noted, self.call.search_path())

    def assert_noticed(self, source, change, is_seen_by_gcc=True):
        noted, before = self.note(source), output_of("g++", "-E", "-P", *FLAGS)
        self.assertTrue(self.holds(noted))
        change()
        self.assertEqual(output_of("g++", "-E", "-P", *FLAGS) != before, is_seen_by_gcc)
        self.assertEqual(not self.holds(noted), is_seen_by_gcc)

    def test_a_header_of_the_project_counts_by_content_whatever_its_time(self):
        def rewrite(text):
            os.utime(write("include/it.h", text), (1, 1))

        rewrite("int a;")
        self.assert_noticed("#include <it.h>", lambda: rewrite("int b;"))
        self.assert_noticed("#include <it.h>", lambda: write("include/it.h", "int b;"), False)

    def test_a_header_of_the_toolchain_changes(self):
        write(LATE / "it.h", "int a;")
        self.assert_noticed("#include <it.h>", lambda: write(LATE / "it.h", "long a;"))

    def test_a_header_appears_earlier_on_the_path(self):
        write(LATE / "sub/it.h", "int late;")
        self.assert_noticed('#include "sub/it.h"', lambda: write(EARLY / "sub/it.h", "int early;"))
        self.assert_noticed('#include "sub/it.h"', lambda: write("include/sub/it.h", "int own;"))
        self.assert_noticed('#include "sub/it.h"', lambda: write("src/sub/it.h", "int beside;"))

    def test_a_header_hides_one_of_the_compilers_own(self):
        self.assert_noticed("#include <stddef.h>", lambda: write(LATE / "stddef.h", "int ours;"))

    def test_a_header_that_was_only_asked_for_appears_or_goes(self):
        source = "#if __has_include(<maybe.h>)\nint has;\n#endif"
        self.assert_noticed(source, lambda: write(LATE / "maybe.h"))
        self.assert_noticed(source, (LATE / "maybe.h").unlink)

    def test_a_file_that_nothing_includes_does_not_count(self):
        write(LATE / "it.h", "int a;")
        self.assert_noticed("#include <it.h>", lambda: write(EARLY / "other.h", "int b;"), False)

    def test_names_that_a_rule_file_escapes_are_followed(self):
        for name in ("a b.h", "a#b.h", "a$b.h"):
            with self.subTest(name):
                header = write(LATE / name, "int a;")
                self.assert_noticed(
                    f"#include <{name}>", lambda header=header: write(header, "long a;")
                )

    def test_inputs_that_no_compiler_lists_cannot_be_told(self):
        write("data")
        self.assertIsNone(self.note(r'asm(".incbin \"data\"");'))
        self.assertIsNone(self.note("#define NAME <maybe.h>\n#if __has_include(NAME)\n#endif"))

    def test_the_inputs_of_a_precompiled_header_count_too(self):
        write(LATE / "it.h", "int late;")
        precompiled = self.note("#include <it.h>")
        noted = inputs.note_inputs({}, self.call.search_path(), [precompiled])
        self.assertTrue(self.holds(noted))
        write(EARLY / "it.h", "int early;")
        self.assertFalse(self.holds(noted))
