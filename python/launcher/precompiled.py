"""Makes and finds the precompiled headers of each pass.

clang leaves the virtual functions of templates for every compile to instantiate again, which takes seconds. Under
`torch_first`, a second header on top of the first has that done.
"""

import contextlib
import fcntl
import zlib
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional

import bitstream
import pybind
import words
from compilation import Compilation, has_succeeded, read_bytes
from dcuforge_plan import Plan
from inputs import Inputs
from passes import FOLDER, Pass, Survey, is_strict, run
from store import Shelf, key_of

TOP = f"{words.RUNTIME}/precompiled/top.h"
# In a HIP compile, clang loads all of this list to look for errors that it has put off. A precompiled header keeps
# none of those, so that is two thirds of a small compile spent on nothing.
EVERY_FUNCTION = "DECLS_TO_CHECK_FOR_DEFERRED_DIAGS"


class Ready(NamedTuple):
    flags: List[str]
    inputs: Inputs
    # The links to what the compile will read.
    files: List[Path]
    # Set if the object must be joined with that.
    core: Optional[pybind.Core]


def checksum(path: Path) -> str:
    total = 0
    with open(path, "rb") as file:
        for chunk in iter(lambda: file.read(1 << 20), b""):
            total = zlib.crc32(chunk, total)
    return f"{total:08x}"


def included(link: Path) -> str:
    """For `-include NAME`, clang takes NAME.pch and g++ NAME.gch. There is no NAME, so neither can pass it over."""
    return f"-include{link.with_suffix('')}"


def emitting(call: Compilation, file: Path) -> List[str]:
    if call.is_gcc:
        return ["-o", str(file)]
    emit = [
        word
        for it in ("-emit-pch", "-fno-pch-timestamp", "-o", str(file))
        for word in ("-Xclang", it)
    ]
    return ["-fsyntax-only", "-fpch-instantiate-templates", *emit]


class Headers:
    """What one pass needs."""

    def __init__(self, of_pass: Pass, plan: Plan) -> None:
        self.of_pass, self.plan, self.shelf = of_pass, plan, of_pass.shelves.writable
        # Within one sandbox, no second file waits for what has failed under the same fixes.
        self.failure = Path(
            FOLDER, key_of([of_pass.header.name, of_pass.call.search_path()]) + ".failed"
        )
        self.is_settled = False
        self.ready: Optional[Ready] = None

    def stored(self, key: str) -> Optional[Path]:
        links = (self.linked(key, shelf) for shelf in self.of_pass.shelves if shelf)
        return next(filter(None, links), None)

    def linked(self, key: str, shelf: Shelf) -> Optional[Path]:
        """A link to the file. That it is there also tells that this sandbox has checked the file."""
        ending = "gch" if self.of_pass.call.is_gcc else "pch"
        for path in sorted(shelf.folder.glob(key + "-*.pch")):
            shelf.mark_used(path)
            link = Path(FOLDER, f"{self.of_pass.header.stem}-{path.stem}.h.{ending}")
            if not link.exists() and not path.stem.endswith(checksum(path)):
                shelf.discard(path)
                continue
            if link.is_symlink() and not link.exists():
                link.unlink()
            with contextlib.suppress(FileExistsError):
                link.symlink_to(path)
            return link
        return None

    def precompiled(
        self, key: str, header: str, survey: Survey, leading: List[str]
    ) -> Optional[Path]:
        """It stops at the first error, since only the plain compile's messages are shown."""
        flags = [*((word,) for word in leading), *self.of_pass.flags_under(survey)]
        part = self.shelf.new_file()
        quiet = [] if is_strict(flags) else ["-w"]
        options = ["-Wfatal-errors", *quiet, *emitting(self.of_pass.call, part)]
        if not has_succeeded(run(self.of_pass.call, flags, options, header)):
            return None
        if self.plan.torch_first:
            bitstream.disable_record(part, EVERY_FUNCTION)
        self.shelf.publish(part, f"{key}-{checksum(part)}.pch")
        return self.stored(key)

    def gather(self, survey: Survey, makes: bool) -> Optional[Ready]:
        """None if something is lacking."""
        core = pybind.core_for(self.of_pass, survey, self.plan)
        flags = core.flags() if core else []
        key = key_of([survey.key, flags])
        files: List[Path] = []
        for header in [str(self.of_pass.header), *[TOP] * self.plan.torch_first]:
            below = list(map(included, files[-1:]))
            key = key_of([key, below, read_bytes(header).hex()])
            link = (
                self.stored(key) or makes and self.precompiled(key, header, survey, below + flags)
            )
            if not link:
                return None
            files.append(link)
        selected = [
            word
            for flag in [included(files[-1]), *flags]
            for word in (*self.of_pass.selector, flag)
        ]
        return Ready(selected, survey.facts["inputs"], files, core)

    def made(self, survey: Survey) -> Optional[Ready]:
        """What dcuforge does not make for all is made for this package alone."""
        if survey.is_shared and not self.of_pass.ask_for("headers"):
            return None
        return self.gather(survey, makes=True)

    def settle(self, makes: bool) -> None:
        if self.failure.exists():
            self.is_settled = True
            return
        survey = self.of_pass.survey() or (self.of_pass.new_survey() if makes else None)
        is_unsuited = survey is not None and not self.of_pass.suits(survey)
        if survey and not is_unsuited:
            self.ready = self.gather(survey, makes=False) or (self.made(survey) if makes else None)
        self.is_settled = makes or is_unsuited or self.ready is not None
        if makes and not is_unsuited and not self.ready:
            self.failure.touch()

    @contextlib.contextmanager
    def turn(self, waits: bool) -> Iterator[bool]:
        """The lock is the sandbox's own: a shared cache folder may have none that works."""
        with open(f"{self.of_pass.header}.lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            except OSError as error:
                yield not isinstance(error, BlockingIOError)
            else:
                yield True

    def make(self, waits: bool) -> None:
        if not self.is_settled:
            with self.turn(waits) as is_ours:
                if is_ours:
                    self.settle(makes=True)


def make_together(lacking: List[Headers], waits: bool, threads: int) -> None:
    # Its imports would slow every other call.
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda headers: headers.make(waits), lacking))


def make_ready(passes: List[Pass], plan: Plan) -> List[Ready]:
    """Compiles that need the same headers share the work: each first makes what no other is making."""
    wanted = [Headers(one, plan) for one in passes]
    for headers in wanted:
        headers.settle(makes=False)
    for waits in (False, True):
        lacking = [headers for headers in wanted if not headers.is_settled]
        if lacking:
            make_together(lacking, waits, min(plan.jobs, 2))
    return [headers.ready for headers in wanted if headers.ready]
