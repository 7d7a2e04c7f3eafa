"""Expressions over a thread's variables `a`, `b` and `c`, and the statements that need no more."""

from .scope import Scope
from .writer import Writer


def variable(code: Writer) -> str:
    return code.dice.pick("a", "b", "c")


def value(code: Writer, names: str = "abc") -> str:
    dice = code.dice
    one, other = dice.pick(*names), dice.pick(*names)
    return dice.pick(
        one,
        one,
        f"({one} + {dice.pick('lane', 'thread', 'warp')})",
        f"({one} >> {dice.between(1, 12)})",
        f"({one} ^ {other} >> {dice.between(1, 20)})",
        f"({one} * {dice.between(1, 500) * 2 + 1}u)",
        f"in[{one} % INPUTS]",
    )


def absorb(code: Writer, expression: str) -> None:
    """Keeps what the variable held, so that each value reaches the output."""
    name = variable(code)
    code.line(code.dice.pick(f"{name} += {expression};", f"{name} = mix({name}, {expression});"))


def arithmetic(code: Writer, scope: Scope) -> None:
    name = variable(code)
    operand = value(code, "abc".replace(name, ""))
    code.line(f"{name} {code.dice.pick('+=', '-=', '^=', f'= {name} * 5 +')} {operand};")


def local_array(code: Writer, scope: Scope) -> None:
    words = code.kernel.local_words
    code.line(f"local[{value(code)} % {words}] += {variable(code)};")
    absorb(code, f"local[{value(code)} % {words}]")


def of_block(code: Writer) -> str:
    """A value that all threads of a block share."""
    offset = code.dice.below(100)
    return code.dice.pick(f"(blockIdx.x + {offset})", f"in[blockIdx.x + {offset}]")


def of_warp(code: Writer) -> str:
    offset = code.dice.below(100)
    return code.dice.pick("warp", "(warp + blockIdx.x)", f"in[warp + {offset}]")


def of_lane(code: Writer) -> str:
    return code.dice.pick("lane", "(thread / 5)", value(code), value(code))


def test_of(code: Writer, number: str) -> str:
    return f"{number} % {code.dice.pick('2 == 0', '2 == 1', '3 != 0', '3 != 1', '4 < 3')}"


def lane_test(code: Writer) -> str:
    return code.dice.pick(
        test_of(code, of_lane(code)),
        test_of(code, of_lane(code)),
        f"lane < {code.dice.between(1, 31)}",
        f"thread >= {code.dice.between(1, code.kernel.threads - 1)}",
        code.dice.pick("a < b", "b < c", "int(c) < 0"),
    )


def rare_test(code: Writer, one_in: int) -> str:
    return f"{value(code)} % {one_in | 1} == 1"
