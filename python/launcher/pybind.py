"""Compiles pybind11's large functions once, where every file with bindings would compile them again.

clang is shown copies of its headers in which those functions are only declared. An object that calls one is joined
with the core, which has them under their usual names. A function that a release spells otherwise stays as it is.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, List, Match, Optional

import words
from compilation import has_succeeded, read_bytes
from dcuforge_plan import Plan
from head import EXTENSION
from passes import FOLDER, Pass, Survey
from sharing import shelves_of
from store import key_of, write_whole

SOURCE = f"{words.RUNTIME}/precompiled/pybind_core.cpp"
MACROS = f"{words.RUNTIME}/precompiled/pybind_macros.h"
LARGE_FUNCTIONS = {
    "pybind11.h": ["initialize_generic", "dispatcher"],
    "pytypes.h": ["format_value_and_trace"],
    "detail/internals.h": ["get_internals"],
}
# As long as the class does not call it inline, every file generates its virtual table, with all that that calls.
KEY_FUNCTION = re.compile(rb"(?m)^ +(?=const char \*what\(\) const noexcept override;)")
CALLED = re.compile(
    rb"_ZNK?8pybind11\w*\d(%s)[BE]"
    % "|".join(name for names in LARGE_FUNCTIONS.values() for name in names).encode()
)
# The objects of these are no plain ELF files.
FORBIDDING = re.compile(r"-flto|-fgpu-rdc|-emit-llvm")
FOR_CORE = re.compile(
    r"-I|-isystem|-idirafter|--?std(lib)?=|--sysroot|--gcc-|-m(?!llvm|code-object)|-fclang-abi"
)


def with_declaration(definition: Match[bytes]) -> bytes:
    """On one line, so that messages keep their places."""
    start, name, rest = definition["start"], definition["name"], definition["rest"]
    declared = b" ".join((start + name + rest).split())
    return b"DCUFORGE_DECLARE(%s;) DCUFORGE_KEEP %sDCUFORGE_NAME(%s)%s" % (
        declared,
        start,
        name,
        rest,
    )


def edited(text: bytes, names: List[str]) -> bytes:
    for name in names:
        start = rb"(?m)^ *(?P<start>(?:[\w:]+ ){1,3}[*&]?)"
        rest = rb"(?P<rest>\([\w\s:*&,]*\)(?: const)?)(?= \{$)"
        text = re.sub(
            start + b"(?P<name>%s)" % name.encode() + rest, with_declaration, text, count=1
        )
    return b"%s#line 1\n%s" % (read_bytes(MACROS), KEY_FUNCTION.sub(b"inline ", text))


def overlay_of(headers: Dict[str, bytes]) -> str:
    """Writes the copies, and returns the file that puts them in their originals' places."""
    key = key_of([(path, text.hex()) for path, text in headers.items()])
    overlay = Path(FOLDER, f"pybind-{key}.json")
    if not overlay.exists():
        roots = []
        for at, (path, text) in enumerate(headers.items()):
            copy = Path(FOLDER, f"pybind-{key}-{at}.h")
            write_whole(copy, text)
            roots.append({"type": "file", "name": path, "external-contents": str(copy)})
        mapping = {"version": 0, "use-external-names": False, "roots": roots}
        write_whole(overlay, json.dumps(mapping, ensure_ascii=False).encode())
    return str(overlay)


class Core:
    def __init__(self, of_pass: Pass, survey: Survey, plan: Plan, folder: str) -> None:
        assert plan.host_clang
        paths = {
            os.path.join(folder, name): functions for name, functions in LARGE_FUNCTIONS.items()
        }
        self.overlay = overlay_of(
            {path: edited(read_bytes(path), functions) for path, functions in paths.items()}
        )
        self.of_pass, self.survey = of_pass, survey
        kept = [flag for flag in of_pass.flags if FOR_CORE.match(flag[0])]
        flags = [word for flag in [*kept, *survey.defining_flags] for word in flag]
        self.command = [
            plan.host_clang,
            "--driver-mode=g++",
            *flags,
            *self.flags(),
            "-O2",
            "-fPIC",
            "-w",
            "-c",
            SOURCE,
        ]
        self.shelves = shelves_of(
            "object-" + key_of([of_pass.header.name, survey.key, self.overlay]), plan
        )

    def flags(self) -> List[str]:
        return ["-ivfsoverlay" + self.overlay, "-Wno-undefined-inline"]

    def runs(self, command: List[str]) -> bool:
        return has_succeeded(
            subprocess.run(command, env=self.of_pass.call.env, capture_output=True)
        )

    def stored(self) -> Optional[bytes]:
        for shelf in filter(None, self.shelves):
            for entry, _, payload in shelf.entries():
                shelf.mark_used(entry)
                return payload
        return None

    def compiled(self) -> Optional[bytes]:
        with tempfile.TemporaryDirectory() as scratch:
            path = os.path.join(scratch, "core.o")
            if not self.runs([*self.command, "-o", path]):
                return None
            payload = read_bytes(path)
        self.shelves.writable.add(self.survey.facts["inputs"], {}, payload)
        return payload

    def object(self) -> Optional[bytes]:
        if self.survey.is_shared and not self.stored():
            self.of_pass.ask_for("core")
        return self.stored() or self.compiled()

    def join(self, output: str) -> bool:
        """False if the object needs the core, and cannot have it."""
        if not CALLED.search(read_bytes(output)):
            return True
        compiled = self.object()
        if not compiled:
            return False
        with tempfile.TemporaryDirectory() as scratch:
            core, own = os.path.join(scratch, "core.o"), os.path.join(scratch, "own.o")
            Path(core).write_bytes(compiled)
            Path(own).write_bytes(read_bytes(output))
            return self.runs(["ld", "-r", own, core, "-o", output])


def core_for(of_pass: Pass, survey: Survey, plan: Plan) -> Optional[Core]:
    is_forbidden = of_pass.is_for_device or any(FORBIDDING.match(flag[0]) for flag in of_pass.flags)
    if not plan.torch_first or is_forbidden or EXTENSION not in of_pass.head.includes:
        return None
    main = (
        file for file in survey.facts["inputs"]["files"] if file.endswith("/pybind11/pybind11.h")
    )
    folder = next((os.path.dirname(os.path.abspath(file)) for file in main), None)
    is_usual = folder and all(
        os.path.isfile(os.path.join(folder, name)) for name in LARGE_FUNCTIONS
    )
    return Core(of_pass, survey, plan, folder) if folder and is_usual else None
