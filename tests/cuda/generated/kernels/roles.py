"""Warps with roles, and the named barriers between them. No thread may have returned."""

from typing import Tuple

from .meetings import aligned_exchange, member_of, ptx_barrier
from .scope import FULL, Scope, Team
from .values import absorb, value
from .writer import Writer


def two_teams(code: Writer) -> Tuple[Team, Team]:
    """Of whole warps, in either order. Some warps may be in neither."""
    warps = code.kernel.threads // 32
    border = code.dice.between(1, warps - 1)
    end = code.dice.pick(warps, code.dice.between(border + 1, warps))
    low = Team(0, border * 32, code.kernel.new_barrier())
    high = Team(border * 32, (end - border) * 32, code.kernel.new_barrier())
    return code.dice.pick((low, high), (high, low))


def is_in(team: Team) -> str:
    first, end = team.first_thread // 32, (team.first_thread + team.threads) // 32
    return f"warp >= {first} && warp < {end}" if first else f"warp < {end}"


def teams(code: Writer, scope: Scope) -> None:
    for keyword, team in zip(("if", "else if"), two_teams(code)):
        inside = scope.staying()._replace(mask=FULL, live=FULL, team=team)
        with code.block(f"{keyword} ({is_in(team)})"):
            code.body(inside)
            aligned_exchange(code, inside)()


def pipeline(code: Writer, scope: Scope) -> None:
    """One barrier tells that the producers' tile is full, and the other that it has been read."""
    producers, consumers = two_teams(code)
    full, empty = producers.barrier, consumers.barrier
    threads = producers.threads + consumers.threads
    inside = scope.of_lanes(FULL, FULL).staying()._replace(is_once=False, depth=scope.depth + 1)
    index = code.kernel.new_name("i")
    loop = f"for (unsigned {index} = 0; {index} < {code.dice.between(1, 4)}; ++{index})"
    with code.block(f"if ({is_in(producers)})"), code.block(loop):
        code.line(f"tile[thread] = {value(code)};")
        code.line(ptx_barrier("bar.arrive", full, threads))
        code.body(inside, most=1)
        code.line(ptx_barrier("bar.sync", empty, threads))
    with code.block(f"else if ({is_in(consumers)})"), code.block(loop):
        code.line(ptx_barrier("bar.sync", full, threads))
        absorb(code, f"tile[{member_of(code, producers)}]")
        code.line(ptx_barrier("bar.arrive", empty, threads))
        code.body(inside, most=1)
