"""The text of a function as it grows, and what the functions of one kernel share."""

from contextlib import contextmanager
from typing import Callable, Iterator, List

from .dice import Dice
from .scope import Scope

DEEPEST = 3
SHAPES = [(32, 1)] * 3 + [(64, 1)] * 5 + [(96, 1), (128, 1), (128, 1), (160, 1), (256, 1)] * 2
SHAPES += [(33, 1), (48, 1), (80, 1), (100, 1), (150, 1), (512, 1), (1000, 1), (1024, 1)]
SHAPES += [(32, 2), (32, 4), (16, 8), (8, 8), (10, 7), (24, 5), (64, 3), (32, 32)]


class Kernel:
    def __init__(self, number: int) -> None:
        self.name = f"kernel_{number}"
        self.dice = dice = Dice(number)
        # An ordinary kernel meets nothing across branches, and has no waits.
        self.is_ordinary = number % 3 == 0
        self.width, self.height = dice.pick(*SHAPES)
        self.threads = self.width * self.height
        self.blocks = 1 if self.threads > 256 else dice.between(1, 3)
        self.has_returns = dice.one_in(3)
        # No barrier orders the updates of a thread that has returned, so the host reads those.
        self.has_shared_cells = not self.has_returns and not dice.one_in(4)
        self.local_words = dice.pick(0, 0, 0, 3, 4, 7)
        self.helpers: List[str] = []
        self.mailboxes = 0
        self.named_barriers = 0
        self.names = 0

    def new_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def new_barrier(self) -> int:
        self.named_barriers += 1
        return self.named_barriers

    def indices(self) -> str:
        if self.height == 1:
            rest = "threadIdx.x, lane = thread % 32, warp = thread / 32"
        elif self.width == 32:
            rest = "threadIdx.y * 32 + threadIdx.x, lane = threadIdx.x, warp = threadIdx.y"
        else:
            rest = "threadIdx.y * blockDim.x + threadIdx.x, lane = thread & 31, warp = thread >> 5"
        return f"const unsigned thread = {rest};"


Construct = Callable[["Writer", Scope], None]


class Writer:
    def __init__(self, kernel: Kernel, statement: Construct, room: int, is_helper: bool) -> None:
        self.kernel = kernel
        self.dice = kernel.dice
        self.statement = statement
        self.room = room
        self.is_helper = is_helper
        self.lines: List[str] = []
        self.indent = 1
        self.returns = 0

    def is_full(self) -> bool:
        return len(self.lines) >= self.room

    def uses(self, text: str) -> bool:
        return any(text in line for line in self.lines)

    def line(self, text: str) -> None:
        self.lines.append("  " * self.indent + text)

    def constant(self, stem: str, value: str) -> str:
        name = self.kernel.new_name(stem)
        self.line(f"const unsigned {name} = {value};")
        return name

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        if head.startswith("else"):
            head = f"{self.lines.pop().strip()} {head}"
        self.line(head + " {")
        self.indent += 1
        yield
        self.indent -= 1
        self.line("}")

    def counted(self, scope: Scope) -> Scope:
        """The same scope, with its live lanes known."""
        if scope.live:
            return scope
        return scope._replace(live=self.constant("live", f"__ballot_sync({scope.mask}, 1)"))

    def step(self, scope: Scope) -> Scope:
        """Writes one statement, and gives the scope after it."""
        returns = self.returns
        self.statement(self, scope)
        return scope if returns == self.returns else scope.after_return()

    def body(self, scope: Scope, most: int = 2) -> None:
        scope = self.step(scope._replace(depth=scope.depth + 1))
        for _ in range(self.dice.below(most)):
            if not self.is_full():
                scope = self.step(scope)

    def filler(self, scope: Scope) -> None:
        """Perhaps a statement that needs no other thread, and that every thread comes out of."""
        if self.dice.one_in(2):
            self.step(scope.alone().staying()._replace(depth=max(scope.depth + 1, DEEPEST - 1)))

    def result(self) -> str:
        if self.is_helper:
            return "return mix(mix(a, b), c);"
        last = "mix(c, folded(local))" if self.kernel.local_words else "c"
        return f"out[id] = mix(mix(a, b), {last});"
