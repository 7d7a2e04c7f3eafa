"""What the link of the HIP layer and that of torch's device have in common. Files are written in the current folder."""

import re
import subprocess
from pathlib import Path
from typing import Dict, List, Tuple

# A function in the output of `objdump -T`, with its version if it has one.
EXPORTED = re.compile(r"(?m)^\w+ [g ][w ].{3}DF \.text\s+\w+\s+(?:Base\s+|([\w.]+)\s+)?(\w+)$")
STUB = """
.text
.weak {symbol}
.type {symbol}, @function
{symbol}: lea 1f(%rip), %rdi
jmp dcuforge_lacks@PLT
.section .rodata
1: .asciz "the call {name}"
"""


def objdump(flag: str, library: Path) -> str:
    return subprocess.check_output(["objdump", flag, str(library)], universal_newlines=True)


def functions_of(library: Path) -> List[Tuple[str, str]]:
    """The version and the symbol of each."""
    return EXPORTED.findall(objdump("-T", library))


def write_stubs(names: Dict[str, str]) -> None:
    """stubs.s gets a function for each symbol, which ends the program and says its name. A real one overrides it."""
    stubs = [STUB.format(symbol=symbol, name=name) for symbol, name in names.items()]
    Path("stubs.s").write_text("".join(stubs) + '.section .note.GNU-stack,"",@progbits\n')


def write_unit(name: str) -> None:
    """As one unit, the folder's sources read their headers once."""
    Path(name).write_text("".join(f'#include "{path}"\n' for path in sorted(Path().glob("*.cpp"))))
