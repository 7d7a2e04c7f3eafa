"""Tells the user that a part of the hook could not attach, so that the build goes on without it."""

import contextlib
import os
import sys

from dcuforge_plan import ROOT

# src/compile/mod.rs reads it.
NOTES = os.path.join(ROOT, "unhooked")


def tell(target: str, why: object) -> None:
    note = f"dcuforge could not attach to {target} ({why}), so that part ran plainly"
    sys.stderr.write(f"note: {note}\n")
    # A user's command cannot write there, and has no report.
    with contextlib.suppress(OSError), open(NOTES, "a", encoding="utf-8", errors="replace") as file:
        file.write(" ".join(note.split()) + "\n")
