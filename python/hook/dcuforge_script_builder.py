"""Shows a build script the torch.utils.cpp_extension of its route."""

from typing import Any

import dcuforge_cuda_builder
import dcuforge_route


def install(cpp_extension: Any) -> None:
    if dcuforge_route.of_build_script().is_cuda:
        dcuforge_cuda_builder.install(cpp_extension)
    else:
        # setup.py files test it; in HIP mode torch itself does not use it.
        cpp_extension.CUDA_HOME = cpp_extension.ROCM_HOME
