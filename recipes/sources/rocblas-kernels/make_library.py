"""Builds rocBLAS's kernel library for the build's targets, in $PREFIX/lib/rocblas/library."""

import argparse
import hashlib
import json
import os
from pathlib import Path
from typing import Any, Dict, List, NoReturn, Optional

import assembler
import checkout
import generator
import library_index
import logic
import workers
from checkout import refuse
from logic import FALLBACK, FAMILIES, LogicFile

HERE = Path(__file__).resolve().parent
LIBRARY = Path(os.environ["PREFIX"], "lib/rocblas/library")
# Of each logic file, under --only. All of one family's are thousands.
QUICK_KERNELS = 4
USAGE = (
    f"--build-arg takes --only=FAMILY,... ({', '.join(FAMILIES)}) and --kernels=N or --kernels=all"
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        refuse(f"{message}. {USAGE}.")


def parse_arguments() -> Any:
    parser = Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("--relatives", required=True)
    parser.add_argument("--cache", required=True)
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--kernels", type=str.lower)
    options = parser.parse_args()
    named = [name.strip().lower() for names in options.only for name in names.split(",")]
    for name in set(named) - set(FAMILIES):
        parser.error(f"there is no family `{name}`")
    options.families = named or list(FAMILIES)
    kernels = options.kernels or (str(QUICK_KERNELS) if named else "all")
    if kernels != "all" and not (kernels.isdecimal() and int(kernels) > 0):
        parser.error(f"`{kernels}` is no number of kernels")
    options.most_kernels = None if kernels == "all" else int(kernels)
    return options


def processors_for(targets: List[str], relatives: Dict[str, str]) -> List[str]:
    """Before RDNA 3, a card runs its relative's code.

    Debian's librocblas then looks only for the relative's files.
    So does any other under HSA_OVERRIDE_GFX_VERSION.
    """
    own = {target.split(":")[0] for target in targets}
    taken_for = {
        relatives[name]
        for name in own
        if name in relatives and not name.startswith(("gfx11", "gfx12"))
    }
    return sorted(own | taken_for)


def digest_of_inputs(
    source: checkout.Checkout, files: List[LogicFile], most_kernels: Optional[int]
) -> str:
    """A kernel's name depends on all the other kernels."""
    package = source.tensile / "Tensile"
    programs = [path for path in package.rglob("*") if path.suffix in (".py", ".s", ".txt")]
    inputs = [*sorted(HERE.glob("*.py")), *sorted(programs), *(file.path for file in files)]
    digest = hashlib.sha256(str(most_kernels).encode())
    for path in inputs:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def compile_hip(source: Path, processor: str) -> None:
    part = source.stem[len("Kernels") :] or "helpers"
    output = LIBRARY / f"Kernels.so-{part}-{processor}.hsaco"
    command = ["hipcc", "-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-O3"]
    command += ["-D__HIP_HCC_COMPAT_MODE__=1", f"--offload-arch={processor}", f"-I{source.parent}"]
    command += ["-c", str(source), "-o", str(output)]
    assembler.run(command, f"compile the fallback kernels for {processor}")


def write_origins(
    release: str, tuned_for: Dict[str, Optional[str]], files: List[LogicFile], options: Any
) -> None:
    """For `dcuforge inspect`, and for the recipe's test."""

    def families_of(processor: Optional[str]) -> List[str]:
        present = {file.family for file in files if file.processor == processor}
        return [name for name in FAMILIES if name in present]

    def origin(source: Optional[str]) -> Dict[str, Any]:
        tuned = families_of(source)
        fallback = [name for name in families_of(FALLBACK) if name not in tuned]
        return {"tuned_for": source if tuned else None, "tuned": tuned, "fallback": fallback}

    origins = {processor: origin(source) for processor, source in tuned_for.items()}
    sizes = {path.name: path.stat().st_size for path in sorted(LIBRARY.iterdir())}
    about = {
        "release": release,
        "most_kernels": options.most_kernels,
        "targets": origins,
        "sizes": sizes,
    }
    (LIBRARY / "origins.json").write_text(json.dumps(about, indent=2) + "\n")


def main() -> None:
    options = parse_arguments()
    source = checkout.find()
    relatives = dict(pair.split("=") for pair in options.relatives.split())
    processors = processors_for(os.environ["PYTORCH_ROCM_ARCH"].split(";"), relatives)

    every_file = logic.find(source.logic)
    tuned_for = {
        processor: logic.tuned_source(processor, relatives, every_file) for processor in processors
    }
    wanted = [FALLBACK, *tuned_for.values()]
    files = [
        file for file in every_file if file.processor in wanted and file.family in options.families
    ]
    if not any(file.processor == FALLBACK for file in files):
        families = ", ".join(options.families)
        refuse(f"rocBLAS {source.release} has no fallback kernels for {families}. {USAGE}.")

    recipients: Dict[str, List[str]] = {}
    for processor, tuned in tuned_for.items():
        (assembler.OBJECTS / processor).mkdir(parents=True)
        if tuned:
            recipients.setdefault(tuned, []).append(processor)
    cache = assembler.Cache(options.cache, digest_of_inputs(source, files, options.most_kernels))
    generated = generator.generate(
        source, files, options.most_kernels, assembler.Assembler(recipients, cache)
    )

    LIBRARY.mkdir(parents=True)
    compiles = [(file, processor) for file in generated.sources for processor in processors]
    workers.run_all("compiling the fallback kernels", compile_hip, compiles)
    links = [(processor, LIBRARY) for processor in processors]
    workers.run_all("linking the tuned kernels", assembler.link, links)
    whole = library_index.read(generated.index_file, generated.kernel_names)
    library_index.write(whole, tuned_for, library_index.known_processors(source), LIBRARY)
    write_origins(source.release, tuned_for, files, options)


main()
