"""What is done to clang's precompiled headers, and to pybind11's text."""

import re
from pathlib import Path

from support import InTree, bitstream, output_of, pybind, write

RECORD = "DECLS_TO_CHECK_FOR_DEFERRED_DIAGS"
CLANG = ["clang-19", "-xhip", "--cuda-host-only", "-nogpuinc", "-nogpulib"]


class Bitstream(InTree):
    def precompiled(self):
        write(
            "a.h",
            "".join(f"inline int f{number}() {{ return {number}; }}\n" for number in range(50)),
        )
        output_of(
            *CLANG,
            "-fsyntax-only",
            "-Xclang",
            "-emit-pch",
            "-Xclang",
            "-o",
            "-Xclang",
            "a.h.pch",
            "a.h",
        )
        return Path("a.h.pch")

    def test_llvms_own_reader_finds_that_one_record_changed(self):
        path = self.precompiled()
        before = output_of("llvm-bcanalyzer-19", "-dump", str(path)).partition("Summary")[0]
        self.assertTrue(bitstream.disable_record(path, RECORD))
        after = output_of("llvm-bcanalyzer-19", "-dump", str(path)).partition("Summary")[0]
        self.assertEqual(before.count(f"<{RECORD} "), 1)
        self.assertEqual(after, before.replace(f"<{RECORD} ", "<UnknownCode1023 "))
        write("a.cpp", "int answer() { return f42(); }\n")
        self.assertIn("$42", output_of(*CLANG, "-include", "a.h", "-S", "-o", "-", "a.cpp"))

    def test_another_file_is_left_as_it_is(self):
        path = self.precompiled()
        whole = path.read_bytes()
        for content, name in (
            (whole, "NO_SUCH_RECORD"),
            (whole[:3000], RECORD),
            (b"BC" + whole[2:], RECORD),
        ):
            path.write_bytes(content)
            self.assertFalse(bitstream.disable_record(path, name))
            self.assertEqual(path.read_bytes(), content)


class Pybind(InTree):
    HEADER = b"""struct function {
    static int *dispatcher(int *self,
                           long count) {
        return self + count + __LINE__;
    }
};
int *call(int *self) { return function::dispatcher(self, 1); }
"""

    def symbols(self, *flags):
        Path("a.cpp").write_bytes(pybind.edited(self.HEADER, ["dispatcher", "absent"]))
        output_of("g++", "-c", "a.cpp", *flags)
        return re.findall(r"(\w) function::(\w+)", output_of("nm", "-C", "a.o"))

    def test_a_large_function_is_defined_in_the_core_alone(self):
        self.assertEqual(self.symbols(), [("U", "dispatcher")])
        self.assertEqual(self.symbols("-DDCUFORGE_PYBIND_CORE"), [("W", "dispatcher")])

    def test_lines_keep_their_numbers(self):
        self.symbols()
        self.assertIn("self + count + 4;", output_of("g++", "-E", "a.cpp"))
