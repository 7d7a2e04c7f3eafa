"""Collectives and barriers.

Each function chooses one, and gives a `Visit` that writes it. Every thread of the scope must make
one visit. The visits may be in different places, and have different operands.
"""

from typing import Callable

from . import values
from .scope import FULL, Scope, Team
from .values import absorb, value
from .writer import Writer

Visit = Callable[[], None]


def shuffle(code: Writer, scope: Scope) -> Visit:
    dice, scope = code.dice, code.counted(scope)
    kind = dice.pick("", "_up", "_down", "_xor")
    width = dice.pick(32, 32, 32, 16, 8, 4, 2)
    is_wide = dice.one_in(4)

    def visit() -> None:
        sent = f"wide({value(code)}, {value(code)})" if is_wide else value(code)
        if kind:
            operand = str(dice.between(1, 31 if dice.one_in(6) else width - 1))
        else:
            member = f"one_of({scope.live}, {value(code)})"
            operand = dice.pick(str(dice.below(32)), "lane + 1", f"{value(code)} % 64", member)
        last = "" if width == 32 else f", {width}"
        call = f"__shfl{kind}_sync({scope.mask}, {sent}, {operand}{last})"
        if is_wide:
            call = f"narrow({call})"
        if scope.live != FULL:
            call = f"if_from({scope.live}, source{kind}(lane, {operand}, {width}), {call})"
        absorb(code, call)

    return visit


def vote(code: Writer, scope: Scope) -> Visit:
    kind = code.dice.pick("ballot", "ballot", "any", "all")

    def visit() -> None:
        rare = values.rare_test(code, code.dice.pick(7, 31))
        test = {"ballot": values.lane_test(code), "any": rare, "all": f"!({rare})"}[kind]
        call = f"__{kind}_sync({scope.mask}, {test})"
        absorb(code, call if kind == "ballot" else f"({call} ? 3 : 8)")

    return visit


def match(code: Writer, scope: Scope) -> Visit:
    is_wide, is_all = code.dice.one_in(3), code.dice.one_in(3)
    # For a mask with lanes that have ended, the manuals of CUDA and PTX give different results.
    mask = code.counted(scope).live if is_all else scope.mask

    def visit() -> None:
        key = f"unsigned({values.rare_test(code, 31)})" if is_all else f"{value(code)} % 5"
        if is_wide:
            key = f"wide({key}, {'warp' if is_all else 'lane % 2'})"
        if is_all:
            same = code.kernel.new_name("same")
            code.line(f"int {same};")
            absorb(code, f"__match_all_sync({mask}, {key}, &{same})")
            absorb(code, f"({same} != 0)")
        else:
            absorb(code, f"__match_any_sync({mask}, {key})")

    return visit


def reduce(code: Writer, scope: Scope) -> Visit:
    kind, operand = code.dice.pick(
        ("add", "{}"),
        ("add", "int({} % 999) - 500"),
        ("min", "{}"),
        ("min", "int({})"),
        ("max", "{}"),
        ("max", "int({})"),
        ("and", "~(1u << {} % 32)"),
        ("or", "1u << {} % 32"),
        ("xor", "{}"),
    )
    return lambda: absorb(
        code, f"__reduce_{kind}_sync({scope.mask}, {operand.format(value(code))})"
    )


def warp_exchange(code: Writer, scope: Scope) -> Visit:
    live = code.counted(scope).live
    sync = "__syncwarp();" if scope.mask == FULL else f"__syncwarp({scope.mask});"

    def visit() -> None:
        other = f"warp * 32 + one_of({live}, {code.dice.pick('lane', value(code))})"
        if live == FULL:
            other = code.dice.pick(other, f"thread ^ {code.dice.between(1, 31)}")
        code.line(f"slots[thread] = {value(code)};")
        code.line(sync)
        absorb(code, f"slots[{other}]")
        code.line(sync)

    return visit


def ptx_barrier(instruction: str, barrier: int, threads: int) -> str:
    count = f", {threads}" if barrier else ""
    return f'asm volatile("{instruction} {barrier}{count};" ::: "memory");'


def member_of(code: Writer, team: Team) -> str:
    index = code.dice.pick(value(code), f"(thread + {code.dice.between(1, 70)})")
    start = f"{team.first_thread} + " if team.first_thread else ""
    return f"{start}{index} % {team.threads}"


def exchange_at(code: Writer, team: Team, barrier: str) -> Visit:
    def visit() -> None:
        code.line(f"tile[thread] = {value(code)};")
        code.line(barrier)
        absorb(code, f"tile[{member_of(code, team)}]")
        code.line(barrier)

    return visit


def aligned_exchange(code: Writer, scope: Scope) -> Visit:
    """The lanes of a warp must make the same visit."""
    team = scope.team
    assert team
    named = ptx_barrier("bar.sync", team.barrier, team.threads)
    return exchange_at(code, team, named if team.barrier else "__syncthreads();")


def unaligned_exchange(code: Writer, scope: Scope) -> Visit:
    team = scope.team
    assert team
    return exchange_at(code, team, ptx_barrier("barrier.sync", team.barrier, team.threads))


def block_vote(code: Writer, scope: Scope) -> Visit:
    """The lanes of a warp must make the same visit."""
    kind = code.dice.pick("count", "count", "and", "or")

    def visit() -> None:
        rare = values.rare_test(code, code.kernel.threads)
        test = {"count": values.lane_test(code), "or": rare, "and": f"!({rare})"}[kind]
        call = f"__syncthreads_{kind}({test})"
        absorb(code, call if kind == "count" else f"({call} ? 5 : 2)")

    return visit


def helper_call(code: Writer, scope: Scope) -> Visit:
    """A new function, whose statements are for the threads of the scope."""
    kernel, mask = code.kernel, "mask" if scope.mask else ""
    helper = Writer(kernel, code.statement, room=code.dice.between(2, 7), is_helper=True)
    inside = Scope(mask, mask, scope.team, may_return=not mask, depth=1)
    while not helper.is_full():
        inside = helper.step(inside)

    passed = [("const unsigned* in", "in")]
    passed += [(f"unsigned* {it}", it) for it in ("slots", "tile") if helper.uses(it)]
    passed += [("Cells* cells", "cells")] if helper.uses("cells") else []
    passed += [("unsigned mask", code.counted(scope).live)] if mask else []
    parameters, arguments = (", ".join(it) for it in zip(*passed))
    name = kernel.new_name(f"{kernel.name}_helper")
    inlining = code.dice.pick("__noinline__", "__noinline__", "__forceinline__", "static")
    kernel.helpers += [
        f"__device__ {inlining} unsigned {name}({parameters}, unsigned a, unsigned b) {{",
        f"  {kernel.indices()}",
        "  unsigned c = mix(b, thread);",
        *helper.lines,
        f"  {helper.result()}",
        "}",
    ]
    return lambda: absorb(code, f"{name}({arguments}, {value(code)}, {value(code)})")
