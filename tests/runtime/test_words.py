"""A command line must mean to us what it means to gcc."""

import os
import re
import shlex

from support import ENV, TOOLCHAIN, TREE, InTree, compilation, output_of, words, write


class Words(InTree):
    def test_the_output_is_the_file_that_gcc_writes(self):
        write("a.c")
        spellings = [
            "",
            "-o b.o",
            "-ob.o",
            "--output b.o",
            "--output=b.o",
            "-o first.o -o b.o",
            "-I -o",
        ]
        for spelling in spellings:
            with self.subTest(spelling):
                command = ["gcc", "-c", "a.c", *spelling.split()]
                output_of(*command)
                made = [path.name for path in TREE.glob("*.o")]
                for name in made:
                    os.remove(name)
                self.assertEqual([compilation.Compilation(command, ENV).output], made)

    def test_a_target_with_one_dash_names_no_output(self):
        self.assertIsNone(words.output_of(["-c", "a.hip", "-offload-arch=gfx906"]))

    def test_the_sources_are_the_files_that_gcc_compiles(self):
        for name in ("a.c", "b.cc", "c.CPP", "forced.c", "macros.c"):
            write(name)
        args = shlex.split(
            "-c a.c -include forced.c -imacros macros.c b.cc -D X.c -DY=y.c -I folder.c -MD -MT t.c c.CPP"
        )
        output_of("gcc", *args)
        compiled = sorted(path.stem for path in TREE.glob("*.o"))
        self.assertEqual(
            [os.path.splitext(source)[0] for source in words.sources_of(args)], compiled
        )

    def test_the_include_folders_are_those_that_gcc_adds(self):
        args = shlex.split(
            "-iquote a -iquoteb -I c -Id -DI=x -isystem e -isystemf -Lx -idirafter g -idirafterh"
        )
        for name in "abcdefghx":
            os.mkdir(name)
        said = output_of("sh", "-c", 'gcc -E -v -nostdinc -xc /dev/null "$@" 2>&1', "sh", *args)
        folders = [words.folder_of(flag) for flag in words.flags_of(args)]
        self.assertEqual([folder for folder in folders if folder], re.findall(r"(?m)^ (\w)$", said))

    def test_a_last_flag_may_lack_its_value(self):
        self.assertEqual(list(words.flags_of(["", "-I"])), [("",), ("-I", "")])
        self.assertIsNone(words.output_of(["a.c", "-o"]))

    def test_hip_is_told_by_compiler_language_or_ending(self):
        for command in (
            "/opt/bin/hipcc a.cpp",
            "clang++ -x hip a.cpp",
            "clang++ -xhip a.cu",
            "clang++ a.hip",
        ):
            self.assertTrue(words.is_hip(command.split()), command)
        for command in ("/opt/hipcc/g++ a.cpp", "g++ a.cpp -o a.hip", "g++ -I a.hip -x c++ a.cpp"):
            self.assertFalse(words.is_hip(command.split()), command)

    def test_within_follows_links_and_takes_whole_names(self):
        os.symlink(TOOLCHAIN, "link")
        for path in (str(TOOLCHAIN), "link", "link/below"):
            self.assertTrue(words.is_within(path, [str(TOOLCHAIN)]), path)
        for path in (f"{TOOLCHAIN}2", f"{TOOLCHAIN}/..", "."):
            self.assertFalse(words.is_within(path, [str(TOOLCHAIN)]), path)
