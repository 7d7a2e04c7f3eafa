"""Assembles one processor's kernels from Tensile for each processor that is to have them."""

import contextlib
import hashlib
import os
import subprocess
import zlib
from pathlib import Path
from typing import Any, Callable, Dict, List, NamedTuple

from checkout import stop

OBJECTS = Path("build/objects").absolute()


def run(command: List[str], doing: str) -> None:
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if result.returncode != 0:
        stop(f"the toolchain could not {doing}\n{result.stdout}")


class Cache(NamedTuple):
    """Keeps each object as soon as it is made, so that an interrupted build can resume."""

    # Empty with the caches off.
    folder: str
    # A digest of all that shapes an object, but for its kernel's name and its processor.
    inputs: str

    def entry(self, path: Path) -> Path:
        key = f"{self.inputs} {path.relative_to(OBJECTS)}"
        return Path(self.folder, hashlib.sha256(key.encode()).hexdigest())

    def restore(self, path: Path) -> bool:
        if not self.folder:
            return False
        entry = self.entry(path)
        try:
            # Its checksum finds an entry that is cut off or damaged.
            path.write_bytes(zlib.decompress(entry.read_bytes()))
            os.utime(entry)
        except (OSError, zlib.error):
            return False
        return True

    def keep(self, path: Path) -> None:
        if self.folder:
            with contextlib.suppress(OSError):
                self.entry(path).write_bytes(zlib.compress(path.read_bytes(), 1))


class Assembler(NamedTuple):
    # By the processor that kernels are tuned for, those that get them.
    recipients: Dict[str, List[str]]
    cache: Cache

    def make_objects(
        self, writer: Any, kernel: Any, tuned_for: str, write_assembly: Callable[[], str]
    ) -> None:
        name = writer.getKernelFileBase(kernel)
        lacking = {}
        for processor in self.recipients[tuned_for]:
            path = OBJECTS / processor / f"{name}.o"
            if not self.cache.restore(path):
                lacking[processor] = path
        if not lacking:
            return
        source = Path(write_assembly())
        text = source.read_text()
        for processor, path in lacking.items():
            source.write_text(text.replace(f"amdhsa--{tuned_for}", f"amdhsa--{processor}"))
            # The last -mcpu counts. The assembler refuses an instruction that the processor lacks.
            command = writer.getCompileArgs(str(source), str(path), f"-mcpu={processor}")
            run(command, f"assemble {tuned_for}'s kernel {name} for {processor}")
            self.cache.keep(path)
        source.unlink()


def link(processor: str, library: Path) -> None:
    objects = sorted((OBJECTS / processor).glob("*.o"))
    if not objects:
        return
    listing = OBJECTS / f"{processor}.list"
    listing.write_text("".join(f'"{path}"\n' for path in objects))
    output = library / f"TensileLibrary_{processor}.co"
    clang = [os.environ["DCUFORGE_CLANG"], "-target", "amdgcn-amd-amdhsa"]
    run([*clang, "-o", str(output), f"@{listing}"], f"link the tuned kernels for {processor}")
