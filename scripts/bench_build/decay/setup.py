from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="decay",
    version="1.0",
    ext_modules=[CUDAExtension("decay", ["decay.cpp", "decay_kernel.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
