"""Copy to `built` what the steps installed in `prefix`: all but what the needed recipes had put there."""

import filecmp
import os
import shutil
from pathlib import Path

PREFIX, NEEDS, BUILT = (Path(name).absolute() for name in ("prefix", "needs", "built"))


def came_with_needs(path: Path) -> bool:
    original = NEEDS / path.relative_to(PREFIX)
    if path.is_symlink() or original.is_symlink():
        return (
            path.is_symlink()
            and original.is_symlink()
            and os.readlink(path) == os.readlink(original)
        )
    return original.is_file() and filecmp.cmp(path, original, shallow=False)


def main() -> None:
    shutil.rmtree(BUILT, ignore_errors=True)
    BUILT.mkdir()
    for path in PREFIX.rglob("*"):
        if (path.is_symlink() or path.is_file()) and not came_with_needs(path):
            copy = BUILT / path.relative_to(PREFIX)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not path.is_symlink():
                shutil.copy(path, copy)
                continue
            target = os.readlink(path)
            # The archive is unpacked somewhere else.
            copy.symlink_to(
                os.path.relpath(target, path.parent) if target.startswith(f"{PREFIX}/") else target
            )


main()
