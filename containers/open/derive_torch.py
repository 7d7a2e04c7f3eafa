"""Give the CPU's torch the HIP headers of a ROCm one, by its own hipify. Prints its folder."""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import torch
from torch.utils.hipify.hipify_python import hipify

TORCH = Path(torch.__file__).parent
INCLUDE = TORCH / "include"

# hipify picks its mappings by a file's path in torch's source tree: installed folder -> path there.
SOURCE_LAYOUT = {
    "c10/{}": "c10/{}",
    "ATen/{}": "aten/src/ATen/{}",
    "ATen/native/{}": "aten/src/ATen/native/{}",
}

# What a ROCm build of torch generates or installs, and a CPU build lacks.
EXTRA_HEADERS = {
    "c10/hip/impl/hip_cmake_macros.h": ["#define C10_HIP_BUILD_SHARED_LIBS"],
    "ATen/hip/HIPConfig.h": [
        "#define AT_CUDNN_ENABLED() 0",
        "#define AT_CUSPARSELT_ENABLED() 0",
        "#define AT_ROCM_ENABLED() 1",
        "#define AT_MAGMA_ENABLED() 0",
        '#define NVCC_FLAGS_EXTRA ""',
    ],
    "THH/THHAtomics.cuh": ["#include <ATen/hip/Atomic.cuh>"],
    "THH/THHDeviceUtils.cuh": ["#include <ATen/hip/DeviceUtils.cuh>"],
}


def hipify_headers() -> None:
    with tempfile.TemporaryDirectory() as stage, contextlib.redirect_stdout(sys.stderr):
        for installed, in_source in SOURCE_LAYOUT.items():
            shutil.copytree(
                INCLUDE / installed.format("cuda"), Path(stage, in_source.format("cuda"))
            )
        hipify(
            stage,
            output_directory=stage,
            includes=[stage + "/*"],
            hip_clang_launch=True,
            show_progress=False,
        )
        for installed, in_source in SOURCE_LAYOUT.items():
            shutil.copytree(
                Path(stage, in_source.format("hip")),
                INCLUDE / installed.format("hip"),
                dirs_exist_ok=True,
            )


def add_extra_headers() -> None:
    for name, lines in EXTRA_HEADERS.items():
        header = INCLUDE / name
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text("\n".join(["#pragma once", *lines, ""]))


def declare_hip_version() -> None:
    lines = Path("/opt/dtk/hip/share/hip/version").read_text().splitlines()
    fields = dict(line.split("=", 1) for line in lines if "=" in line)
    version = "{HIP_VERSION_MAJOR}.{HIP_VERSION_MINOR}.{HIP_VERSION_PATCH}".format(**fields)
    with open(TORCH / "version.py", "a") as module:
        module.write(f"hip = {version!r}\n")


hipify_headers()
add_extra_headers()
declare_hip_version()
print(TORCH)
