"""Whole kernels, and the files that hold them."""

from typing import List, Sequence

from .grammar import statement
from .scope import FULL, Scope, Team, literal
from .writer import Kernel, Writer


def outermost_scope(code: Writer) -> Scope:
    kernel = code.kernel
    mask = live = FULL
    if kernel.threads % 32:
        last = literal(2 ** (kernel.threads % 32) - 1)
        live = code.constant("live", f"warp < {kernel.threads // 32} ? {FULL} : {last}")
        mask = code.dice.pick(FULL, live)
    block = Team(first_thread=0, threads=kernel.threads, barrier=0)
    return Scope(mask, live, block, is_complete=True, is_once=True, may_return=kernel.has_returns)


def memory(code: Writer) -> List[str]:
    """Declares what the statements use, and sets what they may read before they write it."""
    kernel, threads = code.kernel, code.kernel.threads
    lines = [f"__shared__ unsigned {it}[{threads}];" for it in ("slots", "tile") if code.uses(it)]
    clearing = ["tile[thread] = thread;"] if code.uses("tile") and code.returns else []
    if kernel.local_words:
        lines.append(f"unsigned local[{kernel.local_words}] = {{a, b, c}};")
    if kernel.mailboxes:
        size = f"[{kernel.mailboxes}][{threads}]"
        lines.append(f"__shared__ unsigned flags{size}, messages{size};")
        clearing += [f"flags[{index}][thread] = 0;" for index in range(kernel.mailboxes)]
    if code.uses("cells") and kernel.has_shared_cells:
        lines.append("__shared__ Cells cells[1];")
        clearing.append("if (thread == 0) *cells = Cells{};")
    elif code.uses("cells"):
        lines.append("Cells* const cells = totals;")
    return lines + clearing + (["__syncthreads();"] if clearing else [])


def definition(kernel: Kernel) -> str:
    room = 110 if kernel.dice.one_in(25) else kernel.dice.between(12, 36)
    code = Writer(kernel, statement, room, is_helper=False)
    scope = outermost_scope(code)
    while len(code.lines) + len(kernel.helpers) < room:
        scope = code.step(scope)
    if code.uses("cells") and kernel.has_shared_cells:
        code.line("__syncthreads();")
        code.line("if (thread == 0) a += folded(*cells);")
    code.line(code.result())
    start = [
        kernel.indices(),
        f"const unsigned id = blockIdx.x * {kernel.threads} + thread;",
        "unsigned a = in[id % INPUTS], b = mix(a, id), c = mix(b, a);",
        *memory(code),
    ]
    lines = [
        # So that a compiler's error names the kernel.
        f'#line 1 "{kernel.name}"',
        *kernel.helpers,
        f"__global__ void {kernel.name}(const unsigned* in, unsigned* out, Cells* totals) {{",
        *(f"  {line}" for line in start),
        *code.lines,
        "}\n",
    ]
    return "\n".join(lines)


def program(numbers: Sequence[int]) -> str:
    """Kernel N depends on N alone."""
    definitions, launches = [], []
    for number in numbers:
        kernel = Kernel(number)
        definitions.append(definition(kernel))
        shape = f"{kernel.blocks}, {kernel.width}, {kernel.height}"
        launches.append(f"  {{{number}, {kernel.name}, {shape}}},")
    lines = [
        '#include "harness.h"\n',
        *definitions,
        '#line 1 "launches"',
        "const Launch launches[] = {",
        *launches,
        "};",
        "int main(int, char** words) { print_answers(launches, words + 1); }\n",
    ]
    return "\n".join(lines)
