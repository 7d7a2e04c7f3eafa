import glob
import os

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

sources = sorted(glob.glob("*.cu") + glob.glob("*.cpp"))
flags = {"cxx": os.environ.get("TINY_CXX", "").split(), "nvcc": os.environ.get("TINY_NVCC", "").split()}
setup(
    name="tiny",
    version="1.0",
    packages=["tiny"],
    ext_modules=[CUDAExtension("tiny._ops", sources, extra_compile_args=flags, extra_link_args=["-s"])],
    cmdclass={"build_ext": BuildExtension},
)
