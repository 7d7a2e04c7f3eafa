"""translate.py SOURCE FOLDER...: hipify the copy of a source, in place. The plan comes on stdin.

The folders are those of the copy's include path.
"""

import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any, List

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "hook"))

import dcuforge_hipify
import dcuforge_plan

# hipify puts this first in a file that has kernels, and does not include it.
ADDED_LINE = b'#include "hip/hip_runtime.h"\n'


def torchs_hipify() -> Any:
    """It is a package of its own, and importing torch around it would take seconds."""
    torch = importlib.util.find_spec("torch")
    assert torch and torch.origin
    sys.path.append(str(Path(torch.origin).parent / "utils"))
    return importlib.import_module("hipify.hipify_python")


def translate(plan: dcuforge_plan.Plan, source: str, folders: List[str]) -> None:
    module = torchs_hipify()
    dcuforge_hipify.install(module, plan)
    renamed = module.get_hip_file_path

    def path_of_translation(path: str, *args: Any, **options: Any) -> str:
        if os.path.isfile(os.path.join(plan.tree, path)):
            return path
        return str(renamed(path, *args, **options))

    module.get_hip_file_path = path_of_translation
    first_lines = {
        path: path.read_bytes().partition(b"\n")[0]
        for path in Path(plan.tree).rglob("*")
        if path.is_file()
    }
    module.hipify(
        project_directory=plan.tree,
        output_directory=plan.tree,
        header_include_dirs=folders,
        includes=[os.path.join(plan.tree, "*")],
        extra_files=[source],
        is_pytorch_extension=True,
        hipify_extra_files_only=True,
    )
    for path, before in first_lines.items():
        text = path.read_bytes()
        # Messages must still name the user's lines.
        if text.startswith(ADDED_LINE) and b"_runtime.h" not in before:
            path.write_bytes(ADDED_LINE + b"#line 1\n" + text[len(ADDED_LINE) :])


translate(dcuforge_plan.plan_of(json.load(sys.stdin)), sys.argv[1], sys.argv[2:])
