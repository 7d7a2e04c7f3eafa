"""Make the plan's changes to its tree, and print them as a diff.

It first takes back those of an earlier plan, so that a withdrawn one leaves no trace.
"""

import codecs
import difflib
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Callable, Dict, List, Optional

sys.path.insert(1, str(Path(__file__).resolve().parent / "hook"))

import dcuforge_plan

UNEDITED = Path(dcuforge_plan.PATH).with_name("unedited")
TORCH_HEADER = re.compile(r'(#\s*include\s*[<"])((?:ATen/(?:native/)?cuda|THC)/[^>"]+)')


class Journal:
    """For each file that was changed, its text before and after. It has no text before if it is new."""

    def __init__(self) -> None:
        self.texts: Dict[str, List[Optional[str]]] = {}

    def note(self, path: Path, before: Optional[bytes]) -> None:
        first = self.texts.get(str(path), [None if before is None else before.decode("latin-1")])[0]
        self.texts[str(path)] = [first, path.read_bytes().decode("latin-1")]

    def save(self) -> None:
        UNEDITED.write_text(json.dumps(self.texts))

    @staticmethod
    def take_back() -> None:
        """A file that the steps have changed since is theirs."""
        for name, (before, after) in (
            json.loads(UNEDITED.read_text()) if UNEDITED.exists() else {}
        ).items():
            path = Path(name)
            if path.is_file() and path.read_bytes().decode("latin-1") == after:
                if before is None:
                    path.unlink()
                else:
                    path.write_bytes(before.encode("latin-1"))


JOURNAL = Journal()


def files_named(tree: Path, pattern: str) -> List[Path]:
    paths = (
        path for path in sorted(tree.rglob("*")) if re.search(pattern, str(path.relative_to(tree)))
    )
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def change(tree: Path, path: Path, changed: Callable[[bytes], bytes]) -> None:
    before = path.read_bytes()
    after = changed(before)
    if after != before:
        path.write_bytes(after)
        JOURNAL.note(path, before)
        label = os.fsencode(path.relative_to(tree))
        lines = (before.splitlines(), after.splitlines())
        diff = difflib.diff_bytes(difflib.unified_diff, *lines, label, label, n=0, lineterm=b"")
        sys.stdout.buffer.write(b"\n".join(diff) + b"\n")


def edit(tree: Path, one: dcuforge_plan.Edit) -> None:
    for path in files_named(tree, one.files):
        change(tree, path, lambda text: re.sub(one.find.encode(), one.replace.encode(), text))


def translate(tree: Path, name: str) -> None:
    """For a file that hipify skips: by its ending, its place, or the way that it is included."""
    from torch.utils.hipify import hipify_python as hipify

    def translated(source: bytes) -> bytes:
        text = " " + source.decode(errors="surrogateescape") + " "
        text = hipify.RE_PYTORCH_PREPROCESSOR.sub(lambda match: hipify.PYTORCH_MAP[match[0]], text)
        text = TORCH_HEADER.sub(
            lambda match: str(match[1] + hipify.get_hip_file_path(match[2], True)), text
        )
        return text[1:-1].encode(errors="surrogateescape")

    for path in files_named(tree, f"(^|/){re.escape(name)}$"):
        change(tree, path, translated)
        # hipify moves the files that include it from `cuda` to `hip`, at any level below the setup.py.
        parts = path.parent.relative_to(tree).parts
        for depth in range(len(parts)):
            moved = (part.replace("cuda", "hip").replace("CUDA", "HIP") for part in parts[depth:])
            twin = tree.joinpath(*parts[:depth], *moved, path.name)
            if not twin.exists():
                twin.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, twin)
                JOURNAL.note(twin, None)


def apply(plan: dcuforge_plan.Plan) -> None:
    tree = Path(plan.tree)
    # Some setup.py files look for it before they ask git.
    for folder in plan.histories:
        if (tree / folder).is_dir():
            (tree / folder / ".git").mkdir(exist_ok=True)
    # setuptools refuses the mark that Windows' editors put first.
    for path in files_named(tree, r"(^|/)(pyproject\.toml|setup\.cfg)$"):
        change(tree, path, lambda text: re.sub(b"^" + codecs.BOM_UTF8, b"", text))
    for one in plan.edits:
        edit(tree, one)
    for name in plan.translated:
        translate(tree, name)


if __name__ == "__main__":
    Journal.take_back()
    apply(dcuforge_plan.load())
    JOURNAL.save()
