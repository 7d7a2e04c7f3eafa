"""Sorts folder listings.

Many setup.py files take their sources from a glob, and so link in the file system's order.
"""

import os
from typing import Any, Callable


class Entries:
    """What os.scandir returns, in the order of the names."""

    def __init__(self, entries: Any) -> None:
        with entries:
            self.rest = iter(sorted(entries, key=lambda entry: entry.name))

    def __iter__(self) -> "Entries":
        return self

    def __next__(self) -> Any:
        return next(self.rest)

    def __enter__(self) -> "Entries":
        return self

    def __exit__(self, *_: Any) -> None:
        pass

    def close(self) -> None:
        pass


class Sorting:
    """Not a function, which would become a method where pathlib keeps it in a class."""

    def __init__(self, listing: Callable[..., Any], sort: Callable[[Any], Any]) -> None:
        self.listing, self.sort = listing, sort

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.sort(self.listing(*args, **options))


def install() -> None:
    for name, sort in (("listdir", sorted), ("scandir", Entries)):
        listing = Sorting(getattr(os, name), sort)
        setattr(os, name, listing)
        os.supports_fd.add(listing)
