"""Runs Tensile in this process. It writes each kernel's source, and one index of them all."""

import copy
import os
import sys
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Optional, Set

import logic
import workers
from assembler import Assembler
from checkout import Checkout, stop
from logic import FALLBACK, LogicFile

STAGED = Path("build/logic").absolute()
GENERATED = Path("build/generated").absolute()
# Tensile would put all kernels in HIP into one file, which only one core can compile.
KERNELS_PER_FILE = 32
# Tensile needs a processor even for the fallbacks alone, which are the same for all.
ANY_PROCESSOR = "gfx900"


class Generated(NamedTuple):
    index_file: Path
    sources: List[Path]
    kernel_names: Set[str]


def stage_logic(files: List[LogicFile], names: Dict[str, str]) -> Dict[str, LogicFile]:
    """Tensile skips, with no word, a file whose name lacks its name for the processor."""
    STAGED.mkdir(parents=True)
    staged = {}
    for number, file in enumerate(files):
        name = "hip" if file.processor == FALLBACK else names[file.processor]
        path = STAGED / f"{number:04}_{name}.yaml"
        path.touch()
        staged[str(path)] = file
    return staged


def write_kernel(process: Callable[..., Any], kernel: Any, *writers: Any) -> Any:
    # A writer keeps state from its last kernel, and the bytes must not depend on which that was.
    return process(kernel, *map(copy.deepcopy, writers))


class Tasks:
    """Takes the place of Tensile's ParallelMap."""

    def __init__(self) -> None:
        self.kernel_names: Set[str] = set()

    def __call__(
        self, function: Callable[..., Any], items: Iterable[Any], *_: Any, **__: Any
    ) -> List[Any]:
        if function.__name__ == "parseLibraryLogicFile":
            return workers.run_all("reading the logic files", function, zip(sorted(items)))
        if function.__name__ == "processKernelSource":
            return self.write_kernels(function, list(items))
        stop(
            f"this Tensile has a step that dcuforge does not know, {function.__name__}. "
            "Use an older release."
        )

    def write_kernels(self, process: Callable[..., Any], items: List[Any]) -> List[Any]:
        written = workers.run_all(
            "generating the kernels", write_kernel, [(process, *item) for item in items]
        )
        results = []
        kernels_in_hip = 0
        for (kernel, writer, _), (error, source, header, name, _) in zip(items, written):
            # Tensile would leave it out, and keep it in the index.
            if error:
                stop(
                    f"Tensile could not generate the kernel {name}. "
                    "Check that the source is a whole release."
                )
            self.kernel_names.add(writer.getKernelName(kernel))
            file = None
            if source.strip():
                file = f"Kernels{kernels_in_hip // KERNELS_PER_FILE}"
                kernels_in_hip += 1
            results.append((error, source, header, name, file))
        # The helper kernels are appended to this file, which needs its includes first.
        return [*results, (0, "// helper kernels\n", "", "", "Kernels")]


def generate(
    checkout: Checkout, files: List[LogicFile], most_kernels: Optional[int], assembler: Assembler
) -> Generated:
    sys.path.insert(0, str(checkout.tensile))
    from Tensile import Common, LibraryIO, TensileCreateLibrary
    from Tensile.KernelWriterAssembly import KernelWriterAssembly

    processors = sorted(assembler.recipients) or [ANY_PROCESSOR]
    staged = stage_logic(files, Common.architectureMap)
    write_assembly = KernelWriterAssembly.getKernelObjectAssemblyFile

    def read_logic(path: str) -> List[Any]:
        file = staged[str(path)]
        limit = None if file.processor == FALLBACK else most_kernels
        return logic.read(file.path, checkout.tensile / "Tensile", limit)

    def make_objects(writer: Any, kernel: Any) -> None:
        writer.language = "ASM"
        tuned_for = Common.gfxName(kernel["ISA"])
        assembler.make_objects(writer, kernel, tuned_for, lambda: write_assembly(writer, kernel))

    tasks = Tasks()
    Common.ParallelMap = tasks
    LibraryIO.readYAML = read_logic
    KernelWriterAssembly.getKernelObjectAssemblyFile = make_objects
    # It would try the assembler on every processor that it knows.
    Common.globalParameters["SupportedISA"] = [
        Common.gfxArch(name) for name in {*processors, ANY_PROCESSOR}
    ]
    Common.globalParameters["ShowProgressBar"] = False
    os.environ["TENSILE_ROCM_ASSEMBLER_PATH"] = os.environ["DCUFORGE_CLANG"]
    options = [
        "--merge-files",
        "--generate-sources-and-exit",
        "--no-enumerate",
        "--code-object-version=V4",
    ]
    # Its record of what each assembler can do is of AMD's own build of one release.
    options += ["--global-parameters", "IgnoreAsmCapCache=True", "--cxx-compiler=hipcc"]
    architectures = ";".join(processors)
    sys.argv[1:] = [str(STAGED), str(GENERATED), "HIP", f"--architecture={architectures}", *options]
    TensileCreateLibrary.TensileCreateLibrary()
    sources = sorted(GENERATED.glob("Kernels*.cpp"))
    return Generated(GENERATED / "library/TensileLibrary.dat", sources, tasks.kernel_names)
