"""Threads that meet at one collective or barrier from different places."""

from . import meetings, values
from .meetings import Visit
from .scope import Scope
from .writer import Writer


def two_sides(code: Writer, scope: Scope, key: str, visit: Visit) -> None:
    for head in (f"if ({values.test_of(code, key)})", "else"):
        with code.block(head):
            code.filler(scope)
            visit()


def cases(code: Writer, scope: Scope, key: str, visit: Visit) -> None:
    with code.block(f"switch ({key} % 3)"):
        for label in ("case 0:", "case 1:", "default:"):
            with code.block(label):
                visit()
                code.line("break;")


def consecutive_ifs(code: Writer, scope: Scope, key: str, visit: Visit) -> None:
    is_early = code.constant("is_early", values.test_of(code, key))
    with code.block(f"if ({is_early})"):
        visit()
    code.filler(scope)
    with code.block(f"if (!{is_early})"):
        visit()


def iterations(code: Writer, scope: Scope, key: str, visit: Visit) -> None:
    count = code.dice.between(2, 4)
    turn, index = code.constant("turn", f"{key} % {count}"), code.kernel.new_name("i")
    limit = code.dice.pick(f"< {count}", f"<= {turn}", f"< {turn} + 2")
    with code.block(f"for (unsigned {index} = 0; {index} {limit}; ++{index})"):
        values.arithmetic(code, scope)
        with code.block(f"if ({index} == {turn})"):
            visit()


def staggered(code: Writer, scope: Scope, key: str, visit: Visit) -> None:
    """All make two visits, but some make the first before the loop."""
    ahead, index = code.constant("ahead", f"{key} % 2"), code.kernel.new_name("i")
    with code.block(f"if ({ahead})"):
        visit()
    with code.block(f"for (unsigned {index} = {ahead}; {index} < 2; ++{index})"):
        visit()


def scatter(code: Writer, scope: Scope, key: str, visit: Visit) -> None:
    """Threads with the same `key` make the same visits."""
    place = code.dice.pick(two_sides, two_sides, cases, consecutive_ifs, iterations, staggered)
    place(code, scope, key, visit)


def collective(code: Writer, scope: Scope) -> None:
    meeting = code.dice.weighted(
        [
            (4, meetings.shuffle),
            (2, meetings.vote),
            (1, meetings.match),
            (1, meetings.reduce),
            (2, meetings.warp_exchange),
            (0 if code.is_helper else 2, meetings.helper_call),
        ]
    )
    scatter(code, scope, values.of_lane(code), meeting(code, scope.of_warps()))


def barrier(code: Writer, scope: Scope) -> None:
    assert scope.team
    meeting, key = code.dice.weighted(
        [
            (3, (meetings.unaligned_exchange, values.of_lane)),
            (3, (meetings.aligned_exchange, values.of_warp)),
            (0 if scope.team.barrier else 1, (meetings.block_vote, values.of_warp)),
        ]
    )
    scatter(code, scope, key(code), meeting(code, scope))
