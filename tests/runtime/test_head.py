"""A source's head must be the very headers that g++ reads before the source's first line of code."""

import re

from support import TOOLCHAIN, TREE, InTree, head, output_of, write

TORCH = "#include <torch/extension.h>\n"
HEADERS = ("torch/extension.h", "ATen/ATen.h", "ATen/Half.h", "a.h", "b.h", "c.h")


class Head(InTree):
    def setUp(self):
        super().setUp()
        for name in HEADERS:
            write(TOOLCHAIN / name, f'#pragma once\n"<{name}>"\n')

    def head_of(self, source, *flags):
        """Also asserts that g++ begins the source with the head's headers."""
        folders = [str(TREE / "include"), str(TOOLCHAIN)]
        preprocessor = ["g++", "-E", "-P", "-xc++", *flags, *(f"-I{folder}" for folder in folders)]
        write("src/main.cpp", source)
        found = head.Outline("src/main.cpp", folders).head(
            lambda text: output_of(*preprocessor, "-", stdin=text)
        )
        if found:
            read = re.sub('"', "", output_of(*preprocessor, "src/main.cpp")).split()
            self.assertEqual(found.includes, read[: len(found.includes)])
        return found

    def includes(self, source, *flags):
        found = self.head_of(source, *flags)
        return found and " ".join(found.includes)

    def test_it_ends_with_the_last_of_torchs_headers(self):
        source = f'#include "a.h"\n{TORCH}#include <a.h>\n#include <ATen/ATen.h>\n#include <ATen/Half.h>\n'
        self.assertEqual(self.includes(source), "<a.h> <torch/extension.h> <ATen/ATen.h>")

    def test_a_lighter_header_serves_where_there_is_no_other(self):
        self.assertEqual(self.includes("#include <ATen/Half.h>\n#include <a.h>\n"), "<ATen/Half.h>")
        self.assertIsNone(self.includes("#include <a.h>\n"))

    def test_it_ends_at_anything_that_could_change_a_later_header(self):
        write("src/own.h", "int own;\n")
        for line in (
            "int x;",
            "#pragma pack(1)",
            '#include "own.h"',
            "#define NAME <a.h>\n#include NAME",
        ):
            with self.subTest(line):
                self.assertEqual(
                    self.includes(f"{TORCH}{line}\n#include <ATen/ATen.h>\n"), "<torch/extension.h>"
                )

    def test_code_in_a_branch_that_is_not_taken_does_not_end_it(self):
        source = f"#ifdef X\nint x;\n#endif\n{TORCH}"
        self.assertEqual(self.includes(source), "<torch/extension.h>")
        self.assertIsNone(self.includes(source, "-DX"))

    def test_the_preprocessor_picks_the_branch(self):
        for test in ("elif defined(B)", "elifdef B", "elifndef NOT_B"):
            source = f"#if A\n#include <a.h>\n#{test}\n#include <b.h>\n#else\n#include <c.h>\n#endif\n{TORCH}"
            for flag, taken in (("-DA", "<a.h>"), ("-DB", "<b.h>"), ("-DNOT_B", "<c.h>")):
                with self.subTest(test=test, flag=flag):
                    self.assertEqual(self.includes(source, flag), f"{taken} <torch/extension.h>")

    def test_a_search_beside_the_file_ends_it(self):
        """The outline lies in another folder, where the search would fail."""
        write("src/beside.h")
        probes = [
            ("", '__has_include("beside.h")'),
            ("", '__has_include ( "beside.h" )'),
            ('#define NAME "beside.h"', "__has_include(NAME)"),
            ('#define HAS_IT __has_include("beside.h")', "HAS_IT"),
        ]
        for test in (
            f"{macro}\n{word} {probe}"
            for word in ("#if", "#if 0\n#elif")
            for macro, probe in probes
        ):
            with self.subTest(test):
                source = f"{TORCH}{test}\n#include <a.h>\n#endif\n#include <ATen/ATen.h>\n"
                self.assertEqual(self.includes(source), "<torch/extension.h>")

    def test_a_search_on_the_include_path_does_not(self):
        source = f"#if __has_include(<a.h>)\n#include <a.h>\n#endif\n{TORCH}"
        self.assertEqual(self.includes(source), "<a.h> <torch/extension.h>")

    def test_the_projects_headers_are_followed_once(self):
        write(
            "src/once.h", '#pragma once\n#include <a.h>\n#include "once.h"\n#include <guarded.h>\n'
        )
        write("include/guarded.h", "#ifndef GUARD\n#define GUARD\n#include <b.h>\n#endif\n")
        source = f'#include "once.h"\n#include "guarded.h"\n{TORCH}'
        self.assertEqual(self.includes(source), "<a.h> <b.h> <torch/extension.h>")

    def test_comments_line_ends_and_a_byte_order_mark_are_no_code(self):
        source = f"\ufeff/* x\n#include <b.h>\n*/\r\n// y \\\n#include <c.h>\n # include \\\r\n <a.h> // z\r\n{TORCH}"
        self.assertEqual(self.includes(source), "<a.h> <torch/extension.h>")

    def test_it_knows_the_macros_that_are_defined_and_tested_on_the_way(self):
        found = self.head_of(
            f"#define OUTER INNER\n#undef GONE\n#if OUTER\n#elif OTHER\n#endif\n{TORCH}#define LATE\n"
        )
        self.assertEqual(
            (found.defined, found.tested), ({"OUTER", "GONE"}, {"OUTER", "INNER", "OTHER"})
        )


class TorchFirst(InTree):
    def first(self, includes, is_extension=True):
        return " ".join(
            head.with_torch_first(head.Head(includes.split(), set(), set()), is_extension).includes
        )

    def test_the_largest_of_torchs_headers_stands_for_all(self):
        for includes in (
            "<vector> <torch/extension.h>",
            "<Python.h> <torch/script.h> <torch/torch.h> <ATen/ATen.h>",
        ):
            self.assertEqual(self.first(includes), "<torch/extension.h>")
        self.assertEqual(
            self.first("<stdio.h> <torch/torch.h>", is_extension=False), "<torch/torch.h>"
        )
        self.assertEqual(self.first("<hip/hip_runtime.h> <ATen/ATen.h>"), "<ATen/ATen.h>")

    def test_lists_of_torchs_parts_share_the_part_that_holds_the_others(self):
        for includes, largest in (
            ("<ATen/ATen.h> <torch/library.h>", "<ATen/ATen.h>"),
            ("<torch/serialize/tensor.h> <ATen/ATen.h>", "<ATen/ATen.h>"),
            ("<ATen/ATen.h> <c10/util/Half.h> <torch/types.h>", "<torch/types.h>"),
            ("<torch/types.h> <torch/script.h> <ATen/ATen.h>", "<torch/script.h>"),
        ):
            self.assertEqual(self.first(includes), largest)

    def test_no_header_is_added_and_none_passes_another_librarys(self):
        for includes in (
            "<ATen/ATen.h> <torch/python.h>",
            "<lab/config.h> <torch/extension.h>",
            "<ATen/Half.h>",
        ):
            self.assertEqual(self.first(includes), includes)
