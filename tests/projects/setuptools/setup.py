import shutil
from distutils.dep_util import newer

from setuptools import Extension, setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

if newer("gen.in", "gen.h"):
    shutil.copyfile("gen.in", "gen.h")
setup(
    name="tiny",
    version="1.0",
    packages=["tiny"],
    package_data={"tiny": ["*.so"]},
    ext_modules=[
        CUDAExtension("tiny._gpu", ["kernel.cu"]),
        Extension("tiny._marks", ["marks.cpp"]),
    ],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)
