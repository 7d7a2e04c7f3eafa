"""Keeps torch's hipify from failing on a file's encoding, and out of the folders that a fix names.

It also notes which file each of hipify's came from. The CUDA layer judges a source by that.
"""

import contextlib
import hashlib
import os
from typing import IO, Any, Dict, Optional

import dcuforge_plan

# It has a link to each original, named by the translation's path.
ORIGINALS = os.path.join(dcuforge_plan.ROOT, "originals")


def open_as_saved(path: str, mode: str = "r", *args: Any, **options: Any) -> IO[Any]:
    """Comments in GBK pass through.

    A byte-order mark goes, since hipify would put a line before it.
    """
    if "b" not in mode:
        options.update(encoding="utf-8-sig" if mode == "r" else "utf-8", errors="surrogateescape")
    return open(path, mode, *args, **options)


def link_of(translation: str) -> str:
    """The launcher finds the link by the same name."""
    digest = hashlib.sha256(os.fsencode(os.path.realpath(translation))).hexdigest()
    return os.path.join(ORIGINALS, digest[:32])


def note_originals(results: Dict[str, Any]) -> None:
    os.makedirs(ORIGINALS, exist_ok=True)
    for original, result in results.items():
        # It is an object from torch 2.1 on.
        translation = result["hipified_path"] if isinstance(result, dict) else result.hipified_path
        if translation and os.path.realpath(translation) != os.path.realpath(original):
            with contextlib.suppress(FileExistsError):
                os.symlink(os.path.realpath(original), link_of(translation))


def install(module: Any, plan: Optional[dcuforge_plan.Plan] = None) -> None:
    untranslated = (plan or dcuforge_plan.load()).untranslated
    plain_hipify = module.hipify

    def hipify(*args: Any, **options: Any) -> Any:
        if untranslated:
            patterns = [f"*/{folder}/*" for folder in untranslated]
            options["ignores"] = [*options.get("ignores", ()), *patterns]
        results = plain_hipify(*args, **options)
        note_originals(results or {})
        return results

    module.open = open_as_saved
    module.hipify = hipify
