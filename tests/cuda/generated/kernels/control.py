"""Branches and loops, and the scopes inside them."""

from typing import Tuple

from . import values
from .scope import Scope, literal
from .writer import Writer

PATTERNS = (0x0000FFFF, 0xFFFF0000, 0x55555555, 0x0F0F0F0F, 0x000000FF, 0xFFFFFFFE, 0x80000001)


def uniform_value(code: Writer, scope: Scope) -> Tuple[str, Scope]:
    """A value that parts no warp, and the scope of the threads that agree in it."""
    if code.dice.one_in(2):
        return values.of_block(code), scope
    return values.of_warp(code), scope.of_warps()


def if_else(code: Writer, test: str, taken: Scope, other: Scope) -> None:
    with code.block(f"if ({test})"):
        code.body(taken)
    if code.dice.one_in(2):
        with code.block("else"):
            code.body(other)


def uniform_branch(code: Writer, scope: Scope) -> None:
    number, inside = uniform_value(code, scope)
    if_else(code, values.test_of(code, number), inside, inside)


def voted_branch(code: Writer, scope: Scope) -> None:
    if scope.team and not scope.team.barrier and code.dice.one_in(2):
        test = f"__syncthreads_or({values.rare_test(code, code.kernel.threads // 2)})"
    else:
        test, scope = f"__any_sync({scope.mask}, {values.rare_test(code, 19)})", scope.of_warps()
    if_else(code, test, scope, scope)


def lane_branch(code: Writer, scope: Scope) -> None:
    if_else(code, values.lane_test(code), scope.alone(), scope.alone())


def ballot_branch(code: Writer, scope: Scope) -> None:
    test = values.lane_test(code)
    mask = code.constant("mask", f"__ballot_sync({scope.mask}, {test})")
    test = code.dice.pick(test, f"has({mask}, lane)")
    if_else(code, test, scope.of_lanes(mask, mask), scope.within(f"~{mask}"))


def constant_branch(code: Writer, scope: Scope) -> None:
    count, lanes = code.dice.between(2, 30), code.dice.pick(*PATTERNS, code.dice.below(2**32))
    test, lanes = code.dice.pick(
        (f"lane < {count}", 2**count - 1), (f"has({literal(lanes)}, lane)", lanes)
    )
    if_else(code, test, scope.within(literal(lanes)), scope.within(literal(~lanes)))


def groups(code: Writer, scope: Scope) -> None:
    """Groups of lanes that run the same statements, each with its own mask."""
    if code.dice.one_in(2):
        width = code.dice.pick(4, 8, 16)
        mask = code.constant("group", f"{literal(2**width - 1)} << (lane & {32 - width})")
        code.body(scope.within(mask))
    else:
        key = f"{values.of_lane(code)} % 3"
        mask = code.constant("group", f"__match_any_sync({scope.mask}, {key})")
        code.body(scope.of_lanes(mask, mask))


def switch(code: Writer, scope: Scope) -> None:
    may_fall_through = True
    if code.dice.one_in(3):
        number, inside = uniform_value(code, scope)
    else:
        number, inside = values.of_lane(code), scope.alone()
        if scope.mask and code.dice.one_in(2):
            mask = code.constant("mask", f"__match_any_sync({scope.mask}, {number} % 4)")
            inside, may_fall_through = scope.of_lanes(mask, mask), False
    with code.block(f"switch ({number} % 4)"):
        for label in ("case 0:", f"case {code.dice.between(1, 3)}:", "default:"):
            with code.block(label):
                returns = code.returns
                code.body(inside, most=1)
                if not (may_fall_through and returns == code.returns and code.dice.one_in(4)):
                    code.line("break;")


def repeated(code: Writer, scope: Scope) -> Scope:
    """The scope of a loop's body, which a return in an earlier iteration may have changed."""
    scope = scope._replace(is_once=False)
    return scope.after_return() if scope.may_return and code.dice.one_in(2) else scope.staying()


def leave(code: Writer, test: str) -> None:
    code.line(f"if ({test}) {code.dice.pick('break', 'continue')};")


def uniform_loop(code: Writer, scope: Scope) -> None:
    index = code.kernel.new_name("i")
    number, inside = uniform_value(code, scope)
    test = code.dice.pick(f"{index} < {code.dice.between(2, 3)}", f"{index} <= {number} % 3")
    if scope.mask and code.dice.one_in(4):
        limit = code.constant("count", f"{values.of_lane(code)} % 4")
        test, inside = f"__any_sync({scope.mask}, {index} < {limit})", scope.of_warps()
    if code.dice.one_in(4):
        code.line("#pragma unroll 1")
    with code.block(f"for (unsigned {index} = 0; {test}; ++{index})"):
        if code.dice.one_in(3):
            values.arithmetic(code, inside)
            leave(code, f"({number} + {index}) % 4 == 3")
        code.body(repeated(code, inside))


def lane_loop(code: Writer, scope: Scope) -> None:
    index = code.kernel.new_name("i")
    head = code.dice.pick(
        f"for (unsigned {index} = {values.of_lane(code)} % 4; {index} > 0; --{index})",
        f"for (unsigned {index} = lane; {index} < {code.dice.between(20, 90)}; {index} += 32)",
        f"for (unsigned {index} = {values.value(code)} % 16; {index}; {index} &= {index} - 1)",
    )
    with code.block(head):
        code.body(repeated(code, scope.alone())._replace(may_break=True), most=3)


def ballot_loop(code: Writer, scope: Scope) -> None:
    """Each lane has its own count, and a ballot tells which are still in the loop."""
    count = code.constant("count", f"{values.of_lane(code)} % 4")
    index, mask = code.kernel.new_name("i"), code.kernel.new_name("mask")
    with code.block(f"for (unsigned {index} = 0, {mask} = {scope.mask};; ++{index})"):
        stays = f"{index} < {count}" + code.dice.pick("", f" && {values.value(code)} % 8 != 0")
        code.line(f"{mask} = __ballot_sync({mask}, {stays});")
        code.line(f"if (!({stays})) break;")
        if code.dice.one_in(3):
            values.arithmetic(code, scope)
            test = values.lane_test(code)
            mask = code.constant("mask", f"__ballot_sync({mask}, {test})")
            code.line(f"if (!({test})) continue;")
        code.body(repeated(code, scope).of_lanes(mask, mask))


def break_or_continue(code: Writer, scope: Scope) -> None:
    leave(code, values.lane_test(code))
    values.arithmetic(code, scope)


def early_return(code: Writer, scope: Scope) -> None:
    threads = code.kernel.threads
    test = code.dice.pick(
        values.rare_test(code, 5),
        f"thread >= {code.dice.between(threads // 2, threads - 1)}",
        f"lane % 8 == {code.dice.below(8)}",
        f"{values.of_warp(code)} % 3 == 1",
    )
    code.line(f"if ({test}) {{ {code.result()}{'' if code.is_helper else ' return;'} }}")
    code.returns += 1
