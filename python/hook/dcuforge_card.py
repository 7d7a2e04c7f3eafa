"""Fakes a card for torch.cuda.

Many setup.py files build for the CPU alone, and say nothing, when they see none.
"""

from types import SimpleNamespace
from typing import Any

import dcuforge_cuda_builder
import dcuforge_plan

# What ROCm's torch reports for the first DCUs. The targets do not come from this.
ROCM_CAPABILITY = (9, 0)


def install(torch: Any, is_cuda: bool) -> None:
    targets = dcuforge_plan.load().targets
    if not targets:
        return
    first = targets[0]
    major, minor = dcuforge_cuda_builder.capability() if is_cuda else ROCM_CAPABILITY
    properties = SimpleNamespace(
        name=first.name,
        gcnArchName=first.id,
        major=major,
        minor=minor,
        warp_size=32 if is_cuda else first.lanes,
        multi_processor_count=64,
        total_memory=16 << 30,
    )
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": (major, minor),
        "get_device_name": first.name,
        "get_device_properties": properties,
        "get_arch_list": [f"sm_{major}{minor}"] if is_cuda else [target.name for target in targets],
        "is_bf16_supported": True,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    torch.has_cuda = True
    torch.backends.cuda.is_built = lambda: True
