"""Shows a build script the torch of its route, with a card."""

import importlib
import json
import os
from typing import Any

import dcuforge_card
import dcuforge_cuda_builder
import dcuforge_route


def toolkits_version() -> str:
    """Its first two numbers, as torch gives them."""
    with open(os.path.join(dcuforge_cuda_builder.TOOLKIT, "version.json"), "rb") as file:
        return ".".join(json.load(file)["cuda"]["version"].split(".")[:2])


def install(torch: Any) -> None:
    is_cuda = dcuforge_route.of_build_script().is_cuda
    dcuforge_card.install(torch, is_cuda)
    if is_cuda:
        # Imported later, it would complain that this torch does not suit the ROCm that it finds.
        importlib.import_module("torch.utils.cpp_extension")
        torch.version.cuda, torch.version.hip = toolkits_version(), None
    else:
        # Set only by a repair: some projects take it to mean NVIDIA.
        torch.version.cuda = os.environ.get("DCUFORGE_CUDA_VERSION", torch.version.cuda)
