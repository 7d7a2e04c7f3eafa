"""A setup.py that asks for a card, and shares a source between extensions."""

import torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CppExtension, CUDAExtension

assert torch.cuda.is_available() and CUDA_HOME

setup(
    name="tiny",
    version="1.0+g1234",
    packages=["tiny"],
    ext_modules=[
        CppExtension("tiny.first", ["shared.cpp"]),
        CUDAExtension("tiny.second", ["shared.cpp", "kernel.cu"]),
    ],
    cmdclass={"build_ext": BuildExtension},
)
