"""Commutative updates of `Cells`: by atomics, by lock-free loops, and under spin locks."""

from contextlib import contextmanager
from typing import Iterator, Tuple

from .scope import Scope
from .values import of_lane, value
from .writer import Writer


@contextmanager
def contenders(code: Writer) -> Iterator[Tuple[str, str]]:
    """Gives a cell's index and an operand. The time grows with the square of the contenders."""
    step = max(code.kernel.threads // 24, 2)
    test = code.dice.pick(f"thread % {step} == 0", f"{value(code)} % {step | 1} == 0", "thread < 6")
    with code.block(f"if ({test})"):
        yield code.constant("cell", f"{of_lane(code)} % {code.dice.pick(1, 2, 4)}"), value(code)


def atomic_sum(code: Writer, scope: Scope) -> None:
    code.line(f"atomicAdd(&cells->sum[{of_lane(code)} % 4], {value(code)});")


def lock_free_update(code: Writer, scope: Scope) -> None:
    with contenders(code) as (index, operand):
        if code.dice.one_in(2):
            cell = f"cells->product[{index}]"
            # The cell holds the upper bits of a product of odd numbers.
            product = f"old * ({operand} | 1) + {operand} / 2"
            code.line(f"unsigned old, seen = fresh({cell});")
            code.line(f"do old = seen, seen = atomicCAS(&{cell}, old, {product});")
            code.line("while (seen != old);")
        else:
            cell = f"cells->maximum[{index}]"
            with code.block(f"for (unsigned old = 0; old < {operand};)"):
                code.line(f"const unsigned seen = atomicCAS(&{cell}, old, {operand});")
                code.line("if (seen == old) break;")
                code.line("old = seen;")


def critical_section(code: Writer, cell: str, operand: str, release: str) -> None:
    fence = "__threadfence_block();" if code.kernel.has_shared_cells else "__threadfence();"
    code.line(f"{fence} {cell} = {cell} + {operand}; {fence}")
    code.line(release)


def spin_lock(code: Writer, scope: Scope) -> None:
    with contenders(code) as (index, operand):
        lock = f"cells->lock[{index}]"
        cell = code.dice.pick("{}", "fresh({})").format(f"cells->locked[{index}]")
        attempt = code.dice.pick(f"atomicCAS(&{lock}, 0, 1)", f"atomicExch(&{lock}, 1)")
        release = f"atomicExch(&{lock}, 0);"
        if code.dice.one_in(3):
            with code.block("for (bool is_done = false; !is_done;)"):
                code.line(f"is_done = {attempt} == 0;")
                with code.block("if (is_done)"):
                    critical_section(code, cell, operand, release)
        else:
            pause = code.dice.pick("{}", "{}", "__nanosleep(20);", f"while (fresh({lock})) {{}}")
            code.line(f"while ({attempt} != 0) {pause}")
            critical_section(code, cell, operand, release)


def ticket_lock(code: Writer, scope: Scope) -> None:
    with contenders(code) as (index, operand):
        code.line("const unsigned ticket = atomicAdd(&cells->ticket, 1);")
        code.line("while (fresh(cells->served) != ticket) {}")
        release = "atomicAdd(&cells->served, 1);"
        critical_section(code, "cells->queued", f"({operand} ^ {index})", release)
