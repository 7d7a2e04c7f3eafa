"""declared_symbols.py TORCH FLAGS...: write c10.s and torch.s.

They define what torch's HIP headers export. The symbols are weak, so standin.cpp can give one a
body, and those that the CPU libraries have are left out.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, Iterator, List, Tuple

from clang.cindex import CursorKind, Index

KEEP_GOING = 0x200
FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD, CursorKind.CONVERSION_FUNCTION)
CLASSES = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL)
IS_HIP_HEADER = re.compile(r"/(c10|ATen)/(native/)?hip/|_cuda_dispatch\.h$")
FUNCTION = ".text\n.weak {0}\n.type {0}, @function\n{0}: jmp dcuforge_no_gpu@PLT\n"
VARIABLE = ".bss\n.weak {0}\n.type {0}, @object\n.size {0}, 1024\n.balign 64\n{0}: .zero 1024\n"

Symbol = Tuple[str, str]


def is_exported(cursor: Any) -> bool:
    return any(child.kind == CursorKind.VISIBILITY_ATTR for child in cursor.get_children())


def symbols_of(cursor: Any) -> List[Symbol]:
    name = cursor.mangled_name
    if cursor.kind == CursorKind.VAR_DECL:
        return [(name, VARIABLE)]
    if cursor.kind in FUNCTIONS:
        return [(name, FUNCTION)]
    # A constructor or destructor has a symbol for each way in which it is called.
    owner = cursor.semantic_parent.spelling
    forms = ("C1", "C2") if cursor.kind == CursorKind.CONSTRUCTOR else ("D0", "D1", "D2")
    return [(re.sub(f"(?<={owner})[CD]1", form, name, count=1), FUNCTION) for form in forms]


def tables_of(cursor: Any) -> List[Symbol]:
    """A class's vtable and type information lie in the library that defines its key function."""
    names = cursor.type.spelling.split("::")
    mangled = "N{}E".format("".join(f"{len(name)}{name}" for name in names))
    return (
        [(start + mangled, VARIABLE) for start in ("_ZTV", "_ZTI")]
        if all(map(str.isidentifier, names))
        else []
    )


def declared(scope: Any, is_in_exported_class: bool) -> Iterator[Tuple[str, Symbol]]:
    for cursor in scope.get_children():
        header = cursor.location.file and IS_HIP_HEADER.search(cursor.location.file.name)
        if not header:
            continue
        if cursor.kind == CursorKind.NAMESPACE or cursor.kind in CLASSES:
            yield from declared(
                cursor, cursor.kind in CLASSES and (is_in_exported_class or is_exported(cursor))
            )
        elif cursor.kind in (
            *FUNCTIONS,
            CursorKind.CONSTRUCTOR,
            CursorKind.DESTRUCTOR,
            CursorKind.VAR_DECL,
        ):
            is_implicit = (
                cursor.is_default_method()
                or cursor.is_pure_virtual_method()
                or cursor.is_deleted_method()
            )
            if (
                (is_in_exported_class or is_exported(cursor))
                and not cursor.get_definition()
                and not is_implicit
            ):
                symbols = symbols_of(cursor) + (
                    tables_of(scope) if cursor.is_virtual_method() else []
                )
                yield from (
                    ("c10" if header[1] == "c10" else "torch", symbol) for symbol in symbols
                )


def main(torch: Path, flags: List[str]) -> None:
    include = torch / "include"
    patterns = (
        "c10/hip/**/*.h",
        "ATen/hip/**/*.h",
        "ATen/hip/**/*.cuh",
        "ATen/ops/*_cuda_dispatch.h",
    )
    headers = [
        "hip/hip_runtime.h",
        *(it.relative_to(include) for one in patterns for it in sorted(include.glob(one))),
    ]
    source = ("all.hip", "".join(f"#include <{header}>\n" for header in headers))
    unit = Index.create().parse(source[0], [*flags, "-ferror-limit=0"], [source], KEEP_GOING)
    libraries = [str(torch / "lib" / name) for name in ("libc10.so", "libtorch_cpu.so")]
    present = set(
        subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True).split()
    )
    texts: Dict[str, Dict[str, str]] = {"c10": {}, "torch": {}}
    for library, (name, form) in declared(unit.cursor, False):
        if name not in present:
            texts[library][name] = form.format(name)
    for library, symbols in texts.items():
        if not symbols:
            sys.exit(
                "\n".join(
                    [
                        f"the headers declare nothing for lib{library}_hip.so",
                        *map(str, unit.diagnostics),
                    ]
                )
            )
        print(f"lib{library}_hip.so: {len(symbols)} symbols")
        Path(f"{library}.s").write_text(
            "".join(symbols.values()) + '.section .note.GNU-stack,"",@progbits\n'
        )


main(Path(sys.argv[1]), sys.argv[2:])
