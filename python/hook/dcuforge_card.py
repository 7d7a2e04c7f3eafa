"""Fakes a card for torch.cuda.

Many setup.py files build for the CPU alone, and say nothing, when they see none.
"""

from types import SimpleNamespace
from typing import Any

import dcuforge_plan

# What the toolkit claims, and what ROCm's torch reports for the first DCUs. The targets do not come
# from this.
CAPABILITY = (9, 0)


def install(torch: Any, is_cuda: bool) -> None:
    targets = dcuforge_plan.load().targets
    if not targets:
        return
    first = targets[0]
    properties = SimpleNamespace(
        name=first.name,
        gcnArchName=first.id,
        major=CAPABILITY[0],
        minor=CAPABILITY[1],
        warp_size=32 if is_cuda else first.lanes,
        multi_processor_count=64,
        total_memory=16 << 30,
    )
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": CAPABILITY,
        "get_device_name": first.name,
        "get_device_properties": properties,
        "get_arch_list": ["sm_90"] if is_cuda else [target.name for target in targets],
        "is_bf16_supported": True,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    torch.has_cuda = True
    torch.backends.cuda.is_built = lambda: True
