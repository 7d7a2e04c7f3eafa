"""Gives torch.utils.cpp_extension a CUDA_HOME.

setup.py files test it; in HIP mode torch itself does not use it.
"""

from typing import Any


def install(cpp_extension: Any) -> None:
    cpp_extension.CUDA_HOME = cpp_extension.ROCM_HOME
