"""One run of a compiler, and the headers that it read."""

import contextlib
import glob
import os
import re
import subprocess
import tempfile
from typing import List, NamedTuple, Optional

import words
from inputs import is_own
from stamps import stamp

# Variables that can change what a compiler makes.
TOOL_VARIABLE = re.compile(
    r"(HIP|HCC|ROC|DTK|AMD|CUDA|CLANG|CCC|LLVM|GCC|COMPILER_|DEVICE_LIB|LD_|SOURCE_DATE_EPOCH|C\w*PATH$|PATH$)"
)
FOR_RUNNING = re.compile(r"LD_.*|.*_VISIBLE_DEVICES|CUDA_MODULE_LOADING")
GCC = re.compile(r"(.*-)?(gcc|g\+\+|cc|c\+\+)(-[\d.]+)?")
FORCED_INCLUDE = re.compile(r"-(?:include|imacros)(.+)")
# Such a failure may be gone next time.
OF_MACHINE = re.compile(
    r"(?m)(^|command: )Killed$|ERROR: out of memory|Cannot allocate memory|No space left on device|Disk quota exceeded"
    r"|error: unable to (open output|rename temporary)"
)


class Outcome(NamedTuple):
    status: int
    messages: str
    headers: List[str]
    # "compiled", "precompiled" (with precompiled headers) or "reused".
    way: str = "compiled"
    # A digest of all that it depended on, if that is known.
    inputs: Optional[str] = None

    @property
    def is_the_machines_fault(self) -> bool:
        return self.status != 0 and bool(OF_MACHINE.search(self.messages))


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def messages_of(status: int, said: bytes) -> str:
    """With what a shell would add."""
    return said.decode(errors="replace") + ("Killed\n" if status == -9 else "")


def has_succeeded(result: "subprocess.CompletedProcess[bytes]") -> bool:
    """Raises OSError if the machine is at fault, since that must not lead to another way with other bytes."""
    messages = messages_of(result.returncode, result.stderr)
    if result.returncode != 0 and OF_MACHINE.search(messages):
        raise OSError(f"{result.args[0]} failed\n{messages}")
    return result.returncode == 0


def headers_in_rule(text: bytes) -> List[str]:
    names = re.findall(rb"(?:\\[ #]|[^\s])+", text.replace(b"\\\n", b" ").partition(b": ")[2])
    return [
        os.fsdecode(re.sub(rb"\\([ #])|\$(\$)", rb"\1\2", name))
        for name in names
        if not name.endswith(b":")
    ]


def headers_in_list(text: bytes) -> List[str]:
    return [os.fsdecode(re.sub(rb"\\(.)", rb"\1", line)) for line in set(text.splitlines())]


class Compilation:
    def __init__(self, command: List[str], env: words.Env, stdout: Optional[int] = None) -> None:
        self.command, self.env, self.stdout = command, env, stdout
        self.flags = list(words.flags_of(command[1:]))
        self.sources = words.sources_of(command[1:])
        self.is_hip = words.is_hip(command)
        self.rule_file = next((flag[1] for flag in self.flags if flag[0] == "-MF"), None)

    @property
    def output(self) -> str:
        return (
            words.output_of(self.command)
            or os.path.splitext(os.path.basename(self.sources[0]))[0] + ".o"
        )

    @property
    def is_gcc(self) -> bool:
        return not self.is_hip and bool(
            GCC.fullmatch(os.path.basename(os.path.realpath(self.command[0])))
        )

    def search_path(self) -> List[str]:
        """The include folders, but for the compiler's own."""
        named = [words.folder_of(flag) for flag in self.flags]
        listed = [
            entry for name in words.INCLUDE_VARIABLES for entry in self.env.get(name, "").split(":")
        ]
        return [folder for folder in [*named, *listed] if folder]

    def forced_includes(self) -> List[str]:
        forcing = (FORCED_INCLUDE.fullmatch("".join(flag)) for flag in self.flags)
        return [match[1] for match in forcing if match]

    def programs(self) -> List[str]:
        """The compiler, and what -B may put in place of its parts. conda's Python always gives that flag."""
        starts = ("".join(flag)[2:] for flag in self.flags if flag[0].startswith("-B"))
        patterns = (glob.escape(start) + ending for start in starts for ending in ("*", "/*"))
        return [
            self.command[0],
            *sorted(path for it in patterns for path in glob.glob(it) if os.path.isfile(path)),
        ]

    def tool_variables(self) -> words.Env:
        return {name: value for name, value in self.env.items() if TOOL_VARIABLE.match(name)}

    def variables_for_headers(self) -> words.Env:
        """Those that can shape the toolchain's headers. Other folders count by what is found there."""
        env = {
            name: value
            for name, value in self.tool_variables().items()
            if not FOR_RUNNING.fullmatch(name)
        }
        for name in ("PATH", *words.INCLUDE_VARIABLES):
            env[name] = ":".join(
                it for it in env.get(name, "").split(":") if it and not is_own(it + "/")
            )
        return env

    def tool_state(self, variables: words.Env) -> List[object]:
        """What decides the output besides arguments and files. Shims count only where a header is found in them."""
        folders = (
            it for it in variables.get("CPATH", "").split(":") if not it.startswith(words.SHIMS)
        )
        programs = [(program, stamp(os.path.realpath(program))) for program in self.programs()]
        return [programs, sorted({**variables, "CPATH": ":".join(folders)}.items()), words.WORK]

    def run(self, leading: Optional[List[str]] = None) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch, open(
            os.path.join(scratch, "said"), "w+b"
        ) as said:
            listing = os.path.join(scratch, "headers")
            command = [self.command[0], *(leading or []), *self.command[1:]]
            if self.sources and self.is_hip:
                # A rule file would have the last pass's headers alone, and -H leaves out those of -include.
                command += [
                    "-Xclang",
                    "-header-include-file",
                    "-Xclang",
                    listing,
                    "-Xclang",
                    "-sys-header-deps",
                ]
            elif any(flag[0].startswith("-M") for flag in self.flags):
                listing = self.rule_file or listing
            elif self.sources:
                command += ["-MD", "-MF", listing]
            status = subprocess.call(command, env=self.env, stdout=self.stdout, stderr=said)
            messages = messages_of(status, read_bytes(said.name))
            headers: List[str] = []
            with contextlib.suppress(FileNotFoundError):
                headers = (headers_in_list if self.is_hip else headers_in_rule)(read_bytes(listing))
        return Outcome(status if status >= 0 else 128 - status, messages, headers)
