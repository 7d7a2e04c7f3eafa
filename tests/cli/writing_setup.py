"""A setup.py that writes word.h anew for each extension or file, and removes it afterwards."""

import contextlib
import os
from pathlib import Path

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, CUDAExtension


@contextlib.contextmanager
def header_for(name):
    Path("word.h").write_text(f'#define WORD "written for {name}"\n')
    yield
    os.remove("word.h")


class ForEachExtension(BuildExtension):
    def build_extension(self, extension):
        with header_for(extension.name):
            super().build_extension(extension)


class ForEachFile(BuildExtension):
    def build_extensions(self):
        plain = self.compiler._compile

        def compile_one(target, *args):
            with header_for(next(it.name for it in self.extensions if it.name in target)):
                plain(target, *args)

        self.compiler._compile = compile_one
        super().build_extensions()


setup(
    name="tiny",
    version="1.0",
    packages=["tiny"],
    ext_modules=[
        CppExtension("tiny.first", ["shared.cpp"]),
        CUDAExtension("tiny.second", ["shared.cpp", "kernel.cu"]),
    ],
    cmdclass={"build_ext": globals()[os.environ["WRITER"]]},
)
