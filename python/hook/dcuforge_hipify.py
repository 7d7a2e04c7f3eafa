"""Keeps torch's hipify to its renaming, and out of the folders that a fix names.

It also notes which file each of hipify's came from. The warp's width is judged by that file.
"""

import contextlib
import hashlib
import os
import re
from typing import IO, Any, Dict, Optional

import dcuforge_plan

# It has a link to each original, named by the translation's path.
ORIGINALS = os.path.join(dcuforge_plan.ROOT, "originals")
# Hygon's hipify gives these its own names, and then its own values: an arch of 520, in the host's
# pass too. They get the names that upstream's gives them.
UPSTREAMS_NAMES = {
    "__CUDA_ARCH__": "__CUDA_ARCH__",
    "CUDART_VERSION": "CUDART_VERSION",
    "CUDA_VERSION": "TORCH_HIP_VERSION",
}
CUBS_HEADER = re.compile(r"(#[ \t]*include[ \t]*)<cub/[\w/]+\.cuh>")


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


def original_of(source: str) -> str:
    """A project may have run hipify before torch does."""
    seen = set()
    while os.path.islink(link_of(source)) and source not in seen:
        seen.add(source)
        source = os.readlink(link_of(source))
    return source


def note_originals(results: Dict[str, Any]) -> None:
    os.makedirs(ORIGINALS, exist_ok=True)
    for original, result in results.items():
        # It is an object from torch 2.1 on.
        translation = result["hipified_path"] if isinstance(result, dict) else result.hipified_path
        if translation and os.path.realpath(translation) != os.path.realpath(original):
            with contextlib.suppress(FileExistsError):
                os.symlink(os.path.realpath(original), link_of(translation))


def drop_vendors_macros(module: Any) -> None:
    getattr(module, "CUDAMACROS_MAP", {}).clear()
    renamed = getattr(module, "PYTORCH_MAP", {})
    renamed.update({old: new for old, new in UPSTREAMS_NAMES.items() if old in renamed})
    # The include of the header that has the values.
    module.HIPIFY_HEADER_FILE = ""


def drop_needless_rewrites(module: Any) -> None:
    """clang takes these as they are.

    hipify spoils a launch that follows a brace. And ::max, which it makes of std::max, takes no
    list, is no constant, and treats NaN otherwise.
    """
    module.processKernelLaunches = lambda text, _statistics: text
    for function in ("std::max", "std::min"):
        getattr(module, "MATH_TRANSPILATIONS", {}).pop(function, None)


def rename_all_of_cubs_headers(module: Any) -> None:
    """hipify makes hipcub:: of every cub::, but knows only a few of the headers."""
    plain_add_headers = module.hip_header_magic

    def add_headers(text: str) -> Any:
        return plain_add_headers(CUBS_HEADER.sub(r"\1<hipcub/hipcub.hpp>", text))

    module.hip_header_magic = add_headers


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

    drop_vendors_macros(module)
    drop_needless_rewrites(module)
    rename_all_of_cubs_headers(module)
    module.open = open_as_saved
    module.hipify = hipify
