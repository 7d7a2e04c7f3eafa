"""What is known of the threads that reach a place. It decides what CUDA defines there."""

from typing import NamedTuple, Optional

FULL = "0xffffffffu"


class Team(NamedTuple):
    """Consecutive warps with a barrier of their own. Barrier 0 is the whole block's."""

    first_thread: int
    threads: int
    barrier: int


class Scope(NamedTuple):
    # Each lane of this mask comes here, or has ended. Empty if the lanes are not known.
    mask: str = ""
    # Exactly the lanes that come here. Empty if some may have ended since they were counted.
    live: str = ""
    # Each thread of this team comes here, or has ended.
    team: Optional[Team] = None
    # No thread of the block has returned.
    is_complete: bool = False
    # No thread comes here twice.
    is_once: bool = False
    may_return: bool = False
    # In a loop whose lanes do not count on each other.
    may_break: bool = False
    depth: int = 0

    def of_warps(self) -> "Scope":
        """Where some warps come, each with all the lanes that are here."""
        return self._replace(team=None)

    def of_lanes(self, mask: str, live: str) -> "Scope":
        return self._replace(team=None, mask=mask, live=live)

    def alone(self) -> "Scope":
        return self.of_lanes("", "")

    def staying(self) -> "Scope":
        """Where others count on each thread to go on."""
        return self._replace(may_return=False, may_break=False)

    def after_return(self) -> "Scope":
        return self._replace(live="", is_complete=False)

    def within(self, lanes: str) -> "Scope":
        """Where those of `lanes` come that are here."""
        return self.of_lanes(common(self.mask, lanes), common(self.live, lanes))


def literal(mask: int) -> str:
    return f"0x{mask % 2**32:08x}u"


def common(mask: str, lanes: str) -> str:
    if mask == FULL:
        return lanes
    if mask.startswith("0x") and lanes.startswith("0x"):
        return literal(int(mask[:-1], 16) & int(lanes[:-1], 16))
    return mask and f"({mask} & {lanes})"
