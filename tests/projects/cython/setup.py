import os
import shutil

from Cython.Build import cythonize
from setuptools import Extension, setup

if os.path.getmtime("gen.in") > os.path.getmtime("gen.h"):
    shutil.copyfile("gen.in", "gen.h")
glue = Extension(
    "tiny.glue", ["glue.pyx", "marks.cpp"], language="c++", extra_compile_args=["-O0", "-g0"]
)
setup(name="tiny", version="1.0", packages=["tiny"], ext_modules=cythonize([glue]))
