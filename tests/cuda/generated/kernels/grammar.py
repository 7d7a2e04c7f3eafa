"""Which statements CUDA defines in a scope, and how often each is chosen."""

from typing import Callable, List, Tuple

from . import across, cells, control, flags, meetings, roles, values
from .scope import Scope
from .writer import DEEPEST, Construct, Writer

LAST_BARRIER = 15
# Each takes 8 KiB in the largest block.
MOST_MAILBOXES = 3


def together(meeting: Callable[[Writer, Scope], meetings.Visit]) -> Construct:
    return lambda code, scope: meeting(code, scope)()


def statement(code: Writer, scope: Scope) -> None:
    kernel = code.kernel
    nests = scope.depth < DEEPEST and not code.is_full()
    waits = not kernel.is_ordinary and not code.is_full()
    in_warp, in_team = bool(scope.mask), scope.team is not None
    in_block = scope.team is not None and scope.team.barrier == 0
    has_roles = in_block and scope.is_complete and kernel.threads >= 64
    has_roles = has_roles and kernel.named_barriers + 2 <= LAST_BARRIER
    has_flags = in_warp and scope.is_once and kernel.mailboxes < MOST_MAILBOXES
    choices: List[Tuple[bool, int, Construct]] = [
        (True, 4 if in_warp else 14, values.arithmetic),
        (kernel.local_words > 0 and not code.is_helper, 4, values.local_array),
        (True, 1, cells.atomic_sum),
        (nests, 1, cells.lock_free_update),
        (scope.may_break, 10, control.break_or_continue),
        (scope.may_return, 8, control.early_return),
        (nests, 3, control.uniform_branch),
        (nests, 3, control.uniform_loop),
        (nests, 2, control.lane_branch),
        (nests, 3, control.lane_loop),
        (nests, 2, control.switch),
        (nests and not code.is_helper, 2, together(meetings.helper_call)),
        (nests and in_warp, 1, control.voted_branch),
        (nests and in_warp, 4, control.ballot_branch),
        (nests and in_warp, 3, control.constant_branch),
        (nests and in_warp, 4, control.ballot_loop),
        (nests and in_warp, 2, control.groups),
        (in_warp, 9, together(meetings.shuffle)),
        (in_warp, 3, together(meetings.vote)),
        (in_warp, 2, together(meetings.match)),
        (in_warp, 3, together(meetings.reduce)),
        (in_warp, 3, together(meetings.warp_exchange)),
        (in_team, 6, together(meetings.aligned_exchange)),
        (in_block, 4, together(meetings.block_vote)),
        (waits and in_warp, 12, across.collective),
        (waits and in_team, 8, across.barrier),
        (waits and nests and has_roles, 4, roles.teams),
        (waits and nests and has_roles, 4, roles.pipeline),
        (waits, 2, cells.spin_lock),
        (waits and nests, 1, cells.ticket_lock),
        (waits and has_flags, 3, flags.broadcast),
        (waits and has_flags, 3, flags.chain),
        (waits and has_flags, 2, flags.ping_pong),
    ]
    allowed = [(weight, write) for is_allowed, weight, write in choices if is_allowed]
    code.dice.weighted(allowed)(code, scope)
