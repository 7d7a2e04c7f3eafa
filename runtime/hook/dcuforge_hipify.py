"""Keeps torch's hipify from failing on how a file was saved, and away from the folders that a fix names."""

from typing import IO, Any, Optional

import dcuforge_plan


def open_as_saved(path: str, mode: str = "r", *args: Any, **options: Any) -> IO[Any]:
    """Comments in GBK pass through. A byte-order mark goes, since hipify would put a line before it."""
    if "b" not in mode:
        options.update(encoding="utf-8-sig" if mode == "r" else "utf-8", errors="surrogateescape")
    return open(path, mode, *args, **options)


def install(module: Any, plan: Optional[dcuforge_plan.Plan] = None) -> None:
    untranslated = (plan or dcuforge_plan.load()).untranslated
    plain_hipify = module.hipify

    def hipify(*args: Any, **options: Any) -> Any:
        ignores = [*options.get("ignores", ()), *(f"*/{folder}/*" for folder in untranslated)]
        return plain_hipify(*args, **({**options, "ignores": ignores} if untranslated else options))

    module.open, module.hipify = open_as_saved, hipify
